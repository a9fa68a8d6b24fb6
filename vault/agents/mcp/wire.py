"""Standard input and output, in the shape that the SDK's stdio transport reads and writes.

The SDK's own streams hand every read, write and flush to a worker thread, drop the calls that are
still running when the input ends, and outlive a killed client whose children hold the pipe open.
"""

import asyncio
import json
import os
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

from memvault.system.streams import read_input, write_all

_PARENT_CHECK_SECONDS = 2.0
_LAST_REPLIES_SECONDS = 20.0


class Wire:
    def __init__(self) -> None:
        # From here on, whatever a library or a child process prints misses the protocol.
        self._input, self._output = os.dup(0), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        self._parent = os.getppid()
        self._unanswered: set[str] = set()

    async def __aiter__(self) -> AsyncIterator[str]:
        loop = asyncio.get_running_loop()
        lines: asyncio.Queue[bytes | None] = asyncio.Queue()

        def read() -> None:
            with suppress(OSError):
                for line in self._read_lines():
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

        threading.Thread(target=read, daemon=True).start()
        while (line := await lines.get()) is not None:
            # Bytes that are not UTF-8 get a parse error, and are never stored as other text.
            text = line.decode("utf-8-sig", "surrogateescape")
            self._note_request(_message(text))
            yield text

        deadline = loop.time() + _LAST_REPLIES_SECONDS
        while self._unanswered and self._client_is_alive() and loop.time() < deadline:
            await asyncio.sleep(0.01)

    async def write(self, line: str) -> None:
        with suppress(ConnectionError):  # The client has gone; its input ends next.
            write_all(self._output, line.encode())
        if "method" not in (message := _message(line)):
            self._unanswered.discard(repr(message.get("id")))

    async def flush(self) -> None:
        """Writes are not buffered."""

    def _read_lines(self) -> Iterator[bytes]:
        unfinished: list[bytes] = []
        while self._client_is_alive():
            chunk = read_input(self._input, _PARENT_CHECK_SECONDS)
            if chunk is None:
                continue
            if not chunk:
                break
            *ends, start = chunk.split(b"\n")
            for end in ends:
                yield b"".join([*unfinished, end])
                unfinished.clear()
            unfinished.append(start)
        if any(unfinished):
            yield b"".join(unfinished)

    def _note_request(self, message: dict[str, Any]) -> None:
        params = message.get("params")
        if message.get("method") == "notifications/cancelled" and isinstance(params, dict):
            self._unanswered.discard(repr(params.get("requestId")))
        elif "method" in message and type(message.get("id")) in (int, str):
            self._unanswered.add(repr(message["id"]))

    def _client_is_alive(self) -> bool:
        return os.getppid() == self._parent


def _message(line: str) -> dict[str, Any]:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}
