"""The connection to the daemon. A hook loads this on every prompt, so it must import quickly."""

from __future__ import annotations

import _thread
import json
import os
import socket

from memvault.errors import VaultError
from memvault.home import Home
from memvault.system import transport
from memvault.version import is_older

TYPE_CHECKING = False  # Importing `typing` would cost a hook several milliseconds.
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any, BinaryIO, Self, Unpack

    from memvault import types

REQUEST_BYTES = 16 * 1024 * 1024
_LONGEST_COMMAND_SECONDS = 310
_SAFE_TO_RESEND = ("recall", "browse", "get", "context", "status", "list", "show", "state.export")


class Client:
    """One connection. It connects when first used, and again after the daemon restarts.

    `token` defaults to MEMVAULT_TOKEN. With `start`, a missing daemon is started, and one of an
    older release is replaced if that is safe. Every refusal is a `VaultError`. Threads may share a
    client; their calls take turns.
    """

    def __init__(
        self,
        token: str | None = None,
        *,
        home: Home | str | os.PathLike[str] | None = None,
        project: str | os.PathLike[str] | None = None,
        conversation: str | None = None,
        audience: str = "private",
        temporary: bool = False,
        start: bool = True,
        timeout: float = 60.0,
    ) -> None:
        self.home = home if isinstance(home, Home) else Home(home)
        self.timeout = timeout
        self.greeting: dict[str, Any] = {}
        """The daemon's answer to `hello`, once connected."""
        self._start = start
        self._hello = {
            "token": token or os.environ.get("MEMVAULT_TOKEN"),
            "protocol": 1,
            "project": None if project is None else name_or_folder(project),
            "conversation": conversation,
            "audience": audience,
            "temporary": temporary,
        }
        self._socket: transport.Connection | None = None
        self._replies: BinaryIO | None = None
        self._turn = _thread.allocate_lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Also ends a call that another thread is waiting in."""
        connection, replies, self._socket = self._socket, self._replies, None
        if connection is not None and replies is not None:
            try:  # noqa: SIM105 - contextlib is one more import
                connection.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass
            replies.close()
            connection.close()

    def call(self, method: str, /, **params: Any) -> Any:
        """Call any method. Returns its result, a JSON object."""
        request = _encode(method, params)
        timeout = max(self.timeout, _LONGEST_COMMAND_SECONDS if method == "secret.use" else 0)
        may_resend = method in _SAFE_TO_RESEND or params.get("request_id") is not None
        with self._turn:
            try:
                self._connect()
                try:
                    return self._exchange(request, timeout)
                except ConnectionError:
                    if not may_resend or self._socket is None:
                        raise
                    self.close()
                    self._connect()
                    return self._exchange(request, timeout)
            except (OSError, ValueError) as error:
                self.close()
                raise _lost(error) from None
            except KeyboardInterrupt:
                self.close()
                raise

    def hello(self) -> dict[str, Any]:
        """Connect now, and return who and where the daemon takes this client to be."""
        with self._turn:
            try:
                self._connect()
            except (OSError, ValueError) as error:
                self.close()
                raise _lost(error) from None
        return self.greeting

    def remember(self, text: str, **fields: Unpack[types.RememberFields]) -> types.Written:
        written: types.Written = self.call("remember", text=text, **fields)
        return written

    def remember_many(self, items: Iterable[Mapping[str, Any]]) -> list[str]:
        return list(self.call("remember_many", items=list(items))["ids"])

    def recall(self, query: str, **options: Unpack[types.RecallOptions]) -> list[types.Found]:
        return list(self.call("recall", query=query, **options)["items"])

    def browse(
        self, limit: int = 50, cursor: int | None = None, **wanted: Unpack[types.BrowseOptions]
    ) -> types.Browsed:
        """One page of what this client may see, newest first. With no `status`, what is current."""
        page: types.Browsed = self.call("browse", limit=limit, cursor=cursor, **wanted)
        return page

    def records(self, **wanted: Unpack[types.BrowseOptions]) -> Iterator[types.Record]:
        """All the pages of `browse`, fetched as they are needed."""
        page = self.browse(**wanted)
        yield from page["items"]
        while page["cursor"] is not None:
            page = self.browse(cursor=page["cursor"], **wanted)
            yield from page["items"]

    def get(self, id: str) -> types.Record:
        record: types.Record = self.call("get", id=id)
        return record

    def context(
        self, query: str | None = None, *, action: str | None = None, budget: int | None = None
    ) -> types.Briefing:
        briefing: types.Briefing = self.call("context", query=query, action=action, budget=budget)
        return briefing

    def update(self, id: str, **changes: Unpack[types.UpdateFields]) -> types.Written:
        written: types.Written = self.call("update", id=id, **changes)
        return written

    def forget(self, id: str, *, quote: str | None = None) -> str:
        """Returns `erased`, `hidden` or `requested`."""
        return str(self.call("forget", id=id, quote=quote)["outcome"])

    def authorize(
        self,
        action: str,
        request_id: str,
        amount: str | None = None,
        currency: str | None = None,
        *,
        ask: bool = False,
    ) -> types.Authorization:
        """Check and spend an approval. With `ask`, a refusal asks the owner for one."""
        answer: types.Authorization = self.call(
            "authorize",
            action=action,
            request_id=request_id,
            amount=amount,
            currency=currency,
            ask=ask,
        )
        return answer

    def use_secret(self, name: str, use: str | None = None) -> types.CommandOutput:
        output: types.CommandOutput = self.call("secret.use", name=name, use=use)
        return output

    def close_conversation(self, summary: str | None = None) -> types.Closed:
        closed: types.Closed = self.call("conversation.close", summary=summary)
        return closed

    def _connect(self) -> None:
        if self._socket is not None and not transport.has_hung_up(self._socket):
            return
        self._open()
        if self._start and is_older(self.greeting["version"]):
            self._replace_old_daemon()

    def _replace_old_daemon(self) -> None:
        from memvault import launch

        if not launch.was_old_daemon_kept(self.home):
            launch.replace_daemon(self.home, self.timeout)
            self._open()

    def _open(self) -> None:
        self.close()
        connection = transport.connect(transport.socket_file(self.home.path), self.timeout)
        if connection is None:
            self.home.require_vault()
            if not self._start:
                raise VaultError(
                    "unavailable",
                    "The daemon is not running. `memvault status` starts it.",
                    "not_running",
                )
            from memvault.launch import start_daemon

            connection = start_daemon(self.home, self.timeout)
        self._socket, self._replies = connection, connection.makefile("rb")
        try:
            self.greeting = self._exchange(_encode("hello", self._hello_params()), self.timeout)
        except VaultError:
            self.close()
            raise
        # After a restart, this is still the same conversation.
        self._hello["conversation"] = self.greeting["conversation"]

    def _hello_params(self) -> dict[str, Any]:
        return self._hello

    def _exchange(self, request: bytes, timeout: float) -> Any:
        connection, replies = self._socket, self._replies
        if connection is None or replies is None:
            raise ConnectionResetError
        connection.settimeout(timeout)
        connection.sendall(request)
        line = replies.readline()
        if not line.endswith(b"\n"):
            raise ConnectionResetError
        reply = json.loads(line)
        if "error" in reply:
            data = reply["error"]["data"]
            raise VaultError(data["code"], reply["error"]["message"], data.get("reason"))
        return reply["result"]


def name_or_folder(project: str | os.PathLike[str]) -> str:
    """A path, `.` and what starts like `./x` or `~/x` are folders. Other text is a name."""
    start = os.fspath(project).replace(os.sep, "/").partition("/")[0]
    if isinstance(project, str) and start not in (".", "..", "~"):
        return project
    return os.path.abspath(os.path.expanduser(project))


def _encode(method: str, params: dict[str, Any]) -> bytes:
    given = {name: value for name, value in params.items() if value is not None}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": given}
    line = json.dumps(message, ensure_ascii=False).encode(errors="backslashreplace")
    if len(line) > REQUEST_BYTES:
        raise request_too_large()
    return line + b"\n"


def request_too_large() -> VaultError:
    return VaultError(
        "too_large", "The request is over the limit of 16 MiB. Send it in smaller parts."
    )


def _lost(error: Exception) -> VaultError:
    if isinstance(error, TimeoutError | BlockingIOError):
        what, reason = "did not answer in time", "timeout"
    elif isinstance(error, PermissionError):
        return VaultError("forbidden", "This vault belongs to another user.")
    else:
        what, reason = "went away before it answered", "disconnected"
    return VaultError(
        "unavailable",
        f"The daemon {what}, so the request may or may not have been carried out. Check, then try "
        "again; `memvault doctor` looks for the cause.",
        reason,
    )
