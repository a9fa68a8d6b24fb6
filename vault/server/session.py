"""One connection: `hello`, then a request and a reply at a time."""

import logging
import socket
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from memvault.client import REQUEST_BYTES, request_too_large
from memvault.system import sockets, transport
from vault import __version__
from vault.bug_log import log_bug
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import OWNER
from vault.model.secrets import mask_secrets
from vault.model.text import one_line
from vault.protocol import Result
from vault.server import wire
from vault.server.params import Label, Params, Text, validate
from vault.server.registry import Api, Call, Control, Method
from vault.service.access.admission import (
    Handshake,
    identify_caller,
    require_not_paused,
    token_hash_of,
)
from vault.service.access.projects import relink_notice
from vault.service.assembly import OpenVault
from vault.service.change import new_id
from vault.service.locking import LockableVault

_HELLO_SECONDS = 60
_DRAIN_SECONDS = 15
_HELLO_BYTES = 64 * 1024

Connection = transport.Connection | socket.socket

log = logging.getLogger(__name__)


class Hello(Params):
    token: Text
    protocol: int = wire.PROTOCOL
    project: Text | None = None
    conversation: Label | None = None
    audience: Literal["private", "shared"] = "private"
    temporary: bool = False
    create_project: bool = True


class Session:
    def __init__(
        self,
        lockable: LockableVault[OpenVault],
        api: Api,
        owner_token: str,
        shut_down: Callable[[], None],
    ) -> None:
        self._lockable = lockable
        self._api = api
        self._owner_token = owner_token
        self._shut_down = shut_down
        self._handshake: Handshake | None = None
        self._closing = False
        self._is_abandoned: Callable[[], bool] = lambda: False

    def serve(self, connection: Connection, *, over_tcp: bool = False) -> None:
        self._is_abandoned = partial(_has_hung_up, connection, over_tcp)
        connection.settimeout(_HELLO_SECONDS)
        with connection.makefile("rb") as lines:
            while not self._closing:
                stranger = over_tcp and self._handshake is None
                most = _HELLO_BYTES if stranger else REQUEST_BYTES
                line = lines.readline(most + 1)
                if len(line) > most and not line.endswith(b"\n"):
                    connection.sendall(wire.error_line(None, request_too_large()))
                    _drain(connection)
                    return
                if not line:
                    return
                if line.strip():
                    connection.sendall(self.answer(line))
                # A web page can make a browser send an HTTP request whose body is a line of JSON.
                # Its first line never is, so on TCP that line is the only chance to say hello.
                if stranger and self._handshake is None:
                    return
                if self._handshake is not None:
                    connection.settimeout(None)

    def answer(self, line: bytes) -> bytes:
        try:
            request = wire.parse_request(line)
        except wire.BadRequest as error:
            return wire.error_line(error.request_id, error)
        try:
            reply = wire.result_line(request.id, self._dispatch(request.method, request.params))
        except VaultError as error:
            reply = wire.error_line(request.id, error)
        except Exception as error:
            reply = wire.error_line(request.id, _unexpected(request.method, error))
        return b"" if request.is_notification else reply

    def _dispatch(self, name: str, given: dict[str, Any]) -> Result:
        if name == "hello":
            return self._hello(given)
        handshake = self._handshake
        if handshake is None:
            raise VaultError("unauthenticated", "Call `hello` with a token first.")
        method = self._api.find(name)
        is_owner = handshake.token_hash is None
        if method is None:
            names = sorted(n for n, each in self._api.methods.items() if not each.owner_only)
            raise VaultError(
                "invalid",
                f"There is no method {one_line(name, 60)!r} in memvault {__version__}. "
                f"Use one of: {', '.join(names)}.",
                "unknown_method",
            )
        if method.owner_only and not is_owner:
            raise VaultError("forbidden", f"Only the owner can call {name}. Ask them to do it.")
        passphrase = given.pop("passphrase", None) if is_owner else None
        if not isinstance(passphrase, str | None):
            raise VaultError("invalid", "`passphrase` must be a string.")
        if method.works_locked:
            control = Control(self._lockable, passphrase, self._shut_down)
            return method.handler(control, validate(method.params, given))
        return self._call(method, handshake, given, passphrase)

    def _call(
        self, method: Method, handshake: Handshake, given: dict[str, Any], passphrase: str | None
    ) -> Result:
        with self._lockable.borrow() as vault:
            caller = identify_caller(vault, handshake)
            try:
                require_not_paused(vault, caller)
            except VaultError as refusal:
                if method.when_paused is not None:
                    call = Call(vault, caller, handshake, self._is_abandoned)
                    method.when_paused(call, validate(method.params, given), refusal)
                raise
            params = validate(method.params, given)
            if caller.is_owner:
                caller = replace(caller, passed_gate=self._lockable.passes_gate(passphrase))
            if method.gate is not None:
                caller.require_gate(method.gate)
            return method.handler(Call(vault, caller, handshake, self._is_abandoned), params)

    def _hello(self, given: dict[str, Any]) -> Json:
        if self._handshake is not None:
            raise VaultError(
                "invalid", "This connection has said hello. Open another for a new project."
            )
        self._closing = True
        if given.get("token") in (None, ""):
            raise VaultError(
                "unauthenticated", "`hello` needs a `token`. `memvault agent add` prints one."
            )
        hello = validate(Hello, given)
        if hello.protocol != wire.PROTOCOL:
            raise VaultError(
                "invalid", f"This daemon speaks protocol {wire.PROTOCOL}. Ask for that, or upgrade."
            )
        handshake = Handshake(
            token_hash=token_hash_of(hello.token, self._owner_token),
            asked_project=hello.project,
            conversation=mask_secrets(hello.conversation or new_id()),
            shared=hello.audience == "shared",
            temporary=hello.temporary,
            creates_project=hello.create_project,
        )
        agent, project = OWNER, None
        if handshake.token_hash is not None or not self._lockable.is_locked:
            with self._lockable.borrow() as vault:
                caller = identify_caller(vault, handshake)
            agent, project = caller.name, caller.project
        self._handshake, self._closing = handshake, False
        return {
            "protocol": wire.PROTOCOL,
            "version": __version__,
            "agent": agent,
            "project": project,
            "conversation": handshake.conversation,
            "notice": handshake.match and relink_notice(handshake.match),
        }


def _has_hung_up(connection: Any, over_tcp: bool) -> bool:
    return sockets.has_hung_up(connection) if over_tcp else transport.has_hung_up(connection)


def _drain(connection: Connection) -> None:
    """Let the sender finish its line, or it would see a reset in place of our answer."""
    connection.shutdown(socket.SHUT_WR)
    connection.settimeout(_DRAIN_SECONDS)
    deadline = time.monotonic() + _DRAIN_SECONDS
    while time.monotonic() < deadline and connection.recv(1 << 20):
        pass


def _unexpected(method: str, error: Exception) -> VaultError:
    if isinstance(error, OSError):
        return VaultError(
            "unavailable",
            f"The system refused: {error.strerror}. Run `memvault doctor`, then try again.",
            "os_error",
        )
    log_bug(log, method, error)
    return VaultError(
        "unavailable",
        f"memvault hit a bug ({type(error).__name__}). Please report it, with daemon.log from the "
        "vault's folder.",
        "internal",
    )
