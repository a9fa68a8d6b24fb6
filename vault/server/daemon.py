"""The one process that holds a vault's key, database and index."""

import logging
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from logging.handlers import RotatingFileHandler
from typing import Any, cast

from memvault.system import processes, transport
from memvault.system.files import make_private_folder
from memvault.system.heap import HeapTrimmer, share_one_heap
from memvault.system.locks import Lock, try_lock
from memvault.system.sockets import SocketListener
from vault import __version__
from vault.home import Home
from vault.model.errors import VaultError
from vault.server import wire
from vault.server.listeners import listen_loopback
from vault.server.registry import Api
from vault.server.session import Connection, Session
from vault.service.assembly import OpenVault
from vault.service.creation import ensure_owner_token
from vault.service.locking import LockableVault
from vault.service.vault import wall_clock

_MOST_CONNECTIONS = 256
_LOOK_AROUND_SECONDS = 2

Listener = transport.Listener | SocketListener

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
        stack.callback(lock.release)
        make_private_folder(home.folder)
        _start_log(home)
        lockable = LockableVault(home, vault_class, clock)
        lockable.unlock_at_start(passphrase)
        stack.callback(lockable.close)
        listeners: list[Listener] = []
        if tcp_port is not None:
            loopback = stack.enter_context(closing(listen_loopback(tcp_port)))
            lockable.tcp_port = loopback.socket.getsockname()[1]
            listeners.append(loopback)
        owner_token = ensure_owner_token(home)
        listeners.append(stack.enter_context(closing(transport.Listener(str(home.socket)))))
        stack.callback(_remove_socket, home, lock)
        log.info("memvault %s is serving, locked: %s", __version__, lockable.is_locked)
        _Acceptor(lockable, api, owner_token, lock).run(listeners)


class _Acceptor:
    """A thread for each connection, so a slow or stalled client holds up no other."""

    def __init__(
        self, lockable: LockableVault[OpenVault], api: Api, owner_token: str, lock: Lock
    ) -> None:
        self._lockable = lockable
        self._api = api
        self._owner_token = owner_token
        self._lock = lock
        self._connections: dict[Connection, threading.Thread] = {}
        self._stop_signal, self._stop_switch = socket.socketpair()

    def run(self, listeners: list[Listener]) -> None:
        # A signal may reach any thread, and only a byte on this socket wakes the main one.
        self._stop_switch.setblocking(False)
        signal.set_wakeup_fd(self._stop_switch.fileno())
        processes.on_stop_signals(self._shut_down)
        threads = [
            threading.Thread(target=self._accept_all, args=(listener,), daemon=True)
            for listener in listeners
        ]
        for thread in threads:
            thread.start()
        self._wait_for_stop()
        for listener, thread in zip(listeners, threads, strict=True):
            listener.stop()
            thread.join()
            listener.close()
        self._finish_requests()

    def _wait_for_stop(self) -> None:
        heap = HeapTrimmer()
        self._stop_signal.settimeout(_LOOK_AROUND_SECONDS)
        # If the socket is deleted, or the whole folder replaced, no client could ever stop us.
        while self._lockable.home.socket.exists() and self._lock.is_in_place:
            with suppress(TimeoutError):
                self._stop_signal.recv(1)
                return
            self._lockable.reopen_if_displaced()
            heap.trim_after_work()

    def _shut_down(self) -> None:
        self._stop_switch.send(b".")

    def _accept_all(self, listener: Listener) -> None:
        over_tcp = not isinstance(listener, transport.Listener)
        while True:
            try:
                connection = listener.accept()
                if connection is None:
                    return
                self._admit(connection, over_tcp)
            except (OSError, RuntimeError) as error:  # Out of descriptors, or of threads.
                log.warning("could not accept a connection: %s", error)
                time.sleep(0.1)

    def _admit(self, connection: Connection, over_tcp: bool) -> None:
        if not over_tcp and not transport.is_same_user(cast(Any, connection)):
            _turn_away(connection, VaultError("forbidden", "This vault belongs to another user."))
        elif len(self._connections) >= _MOST_CONNECTIONS:
            message = f"The daemon is at its limit of {_MOST_CONNECTIONS} connections. Close some."
            _turn_away(connection, VaultError("unavailable", message))
        else:
            thread = threading.Thread(target=self._serve, args=(connection, over_tcp), daemon=True)
            self._connections[connection] = thread
            try:
                thread.start()
            except RuntimeError:
                del self._connections[connection]
                raise

    def _serve(self, connection: Connection, over_tcp: bool) -> None:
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


def _remove_socket(home: Home, lock: Lock) -> None:
    if lock.is_in_place:  # Or else it is another daemon's.
        with suppress(OSError):
            home.socket.unlink()


def _turn_away(connection: Connection, error: VaultError) -> None:
    with connection, suppress(OSError):
        connection.sendall(wire.error_line(None, error))


def _prepare_process() -> None:
    processes.prepare_daemon()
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
