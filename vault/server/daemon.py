"""The one process that holds a vault's key, database and index."""

import logging
import os
import resource
import selectors
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from logging.handlers import RotatingFileHandler

from memvault.launch import try_lock
from vault import __version__
from vault.home import Home
from vault.model.errors import VaultError
from vault.server import wire
from vault.server.heap import HeapTrimmer, share_one_heap
from vault.server.listeners import is_same_user, listen_loopback, listen_unix
from vault.server.registry import Api
from vault.server.session import Session
from vault.service.assembly import OpenVault
from vault.service.creation import ensure_owner_token
from vault.service.locking import LockableVault
from vault.service.vault import wall_clock

_MOST_CONNECTIONS = 256
_LOOK_AROUND_SECONDS = 10

log = logging.getLogger(__name__)


def serve(
    home: Home,
    api: Api,
    vault_class: type[OpenVault],
    passphrase: str | None,
    tcp_port: int | None = None,
    clock: Callable[[], int] = wall_clock,
) -> None:
    """Run until stopped by a request or a signal."""
    home.require_vault()
    _prepare_process()
    with ExitStack() as stack:
        # The lock is held for life and its file is never deleted. Only its holder touches the
        # socket, so racing daemons end up as one.
        lock = try_lock(home.daemon_lock, patience=0.5)
        if lock is None:
            raise VaultError(
                "unavailable",
                "A daemon is already running for this vault. Stop it with `memvault stop`.",
                "already_running",
            )
        stack.callback(os.close, lock)
        home.folder.chmod(0o700)
        _start_log(home)
        lockable = LockableVault(home, vault_class, clock)
        lockable.unlock_at_start(passphrase)
        stack.callback(lockable.close)
        listeners = [] if tcp_port is None else [stack.enter_context(listen_loopback(tcp_port))]
        lockable.tcp_port = listeners[0].getsockname()[1] if listeners else None
        owner_token = ensure_owner_token(home)
        listeners.append(stack.enter_context(listen_unix(home.socket)))
        stack.callback(home.socket.unlink, missing_ok=True)
        log.info("memvault %s is serving, locked: %s", __version__, lockable.is_locked)
        _Acceptor(lockable, api, owner_token).run(listeners)


class _Acceptor:
    """A thread for each connection, so a slow or stalled client holds up no other."""

    def __init__(self, lockable: LockableVault[OpenVault], api: Api, owner_token: str) -> None:
        self._lockable = lockable
        self._api = api
        self._owner_token = owner_token
        self._connections: dict[socket.socket, threading.Thread] = {}
        self._stop_signal, self._stop_switch = socket.socketpair()

    def run(self, listeners: list[socket.socket]) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self._shut_down())
        heap = HeapTrimmer()
        with selectors.DefaultSelector() as selector:
            for each in (*listeners, self._stop_signal):
                selector.register(each, selectors.EVENT_READ, each)
            # If the socket or the whole vault is deleted, no client could ever stop this process.
            while self._lockable.home.socket.exists():
                ready = [key.data for key, _ in selector.select(_LOOK_AROUND_SECONDS)]
                if self._stop_signal in ready:
                    break
                for listener in ready:
                    self._accept(listener)
                heap.trim_after_work()
        for listener in listeners:
            listener.close()
        self._finish_requests()

    def _shut_down(self) -> None:
        self._stop_switch.send(b".")

    def _accept(self, listener: socket.socket) -> None:
        try:
            connection, _ = listener.accept()
        except OSError as error:
            log.warning("could not accept a connection: %s", error.strerror)
            time.sleep(0.1)
            return
        over_tcp = listener.family != socket.AF_UNIX
        if not over_tcp and not is_same_user(connection):
            _turn_away(connection, VaultError("forbidden", "This vault belongs to another user."))
        elif len(self._connections) >= _MOST_CONNECTIONS:
            message = f"The daemon is at its limit of {_MOST_CONNECTIONS} connections. Close some."
            _turn_away(connection, VaultError("unavailable", message))
        else:
            thread = threading.Thread(target=self._serve, args=(connection, over_tcp), daemon=True)
            self._connections[connection] = thread
            thread.start()

    def _serve(self, connection: socket.socket, over_tcp: bool) -> None:
        session = Session(self._lockable, self._api, self._owner_token, self._shut_down)
        try:
            with connection, suppress(OSError):
                session.serve(connection, over_tcp=over_tcp)
        finally:
            del self._connections[connection]

    def _finish_requests(self) -> None:
        """Read nothing more, but let each request under way send its reply."""
        running = dict(self._connections)
        for connection in running:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RD)
        self._lockable.close()
        deadline = time.monotonic() + 2
        for thread in running.values():
            thread.join(max(0, deadline - time.monotonic()))


def _turn_away(connection: socket.socket, error: VaultError) -> None:
    with connection, suppress(OSError):
        connection.sendall(wire.error_line(None, error))


def _prepare_process() -> None:
    os.umask(0o077)
    # A core dump would put the key and the memories on disk in the clear.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A search gives up the interpreter's lock dozens of times. At the default of 5 ms, it would
    # wait that long each time while another thread imports.
    sys.setswitchinterval(0.0005)
    share_one_heap()


def _start_log(home: Home) -> None:
    logging.raiseExceptions = False
    handler = RotatingFileHandler(home.log, maxBytes=1 << 20, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for package in ("vault", "sync"):
        logging.getLogger(package).setLevel(logging.INFO)
