"""Pipes and the terminal."""

import errno
import os
import sys
import time
from collections.abc import Collection
from typing import TextIO

if sys.platform == "win32":
    import _winapi
    import msvcrt

    TERMINAL = "CONIN$"
else:
    import select

    TERMINAL = "/dev/tty"


def readable(pipes: Collection[int], seconds: float) -> list[int]:
    """Those that have something to read or have ended, once any does or the time is up."""
    if sys.platform == "win32":  # It can wait only on sockets.
        deadline, pause = time.monotonic() + seconds, 0.001
        while not (ready := list(filter(_would_not_block, pipes))) and time.monotonic() < deadline:
            time.sleep(pause)
            pause = min(2 * pause, seconds / 4, 0.2)
        return ready
    else:  # noqa: RET505 - so that mypy skips it for Windows
        poll = select.poll()
        for pipe in pipes:
            poll.register(pipe, select.POLLIN)
        return [pipe for pipe, _ in poll.poll(seconds * 1000)]


def is_terminal(stream: TextIO | None) -> bool:
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":  # Its NUL claims to be one.
        from memvault.system.win32 import is_console

        return is_console(msvcrt.get_osfhandle(stream.fileno()))
    return True


def edit_line(prompt: str, text: str) -> str:
    """`input`, with `text` typed in already. On Windows it is shown above, to be typed anew."""
    if sys.platform == "win32":
        return input(f"{text}\n{prompt}") or text
    else:  # noqa: RET505
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(text))
        return input(prompt)


def read_input(descriptor: int, seconds: float) -> bytes | None:
    """None if nothing came in time. Windows waits on: to poll all day would drain a battery."""
    if sys.platform != "win32" and not select.select([descriptor], [], [], seconds)[0]:
        return None
    return os.read(descriptor, 65536)


def write_all(descriptor: int, content: bytes) -> None:
    """Raises BrokenPipeError if the reader has gone."""
    rest = memoryview(content)
    while rest:
        if sys.platform != "win32":  # Whoever shares the pipe may have made it non-blocking.
            select.select([], [descriptor], [])
        try:
            rest = rest[os.write(descriptor, rest) :]
        except OSError as error:
            raise BrokenPipeError if is_broken_pipe(error) else error from None


def is_broken_pipe(error: OSError) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)


if sys.platform == "win32":

    def _would_not_block(pipe: int) -> bool:
        try:
            return _winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0] != 0
        except OSError:
            return True
