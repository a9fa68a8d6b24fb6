"""The transport on Windows: a named pipe whose access list admits only this user.

Pipes' names are shared by all users. So each daemon takes a random one and writes it in a file in
the vault's folder, and a client sends nothing to a pipe that another user owns.
"""

import _winapi
import ctypes
import io
import os
import socket
import sys
import time

from memvault.system import win32

assert sys.platform == "win32"

_PREFIX = "\\\\.\\pipe\\memvault-"
_BUFFER_BYTES = 64 * 1024
_REJECT_REMOTE_CLIENTS = 0x8
# The server may learn who we are, but may not act as us.
_IDENTIFICATION_ONLY = 0x00100000 | 0x00010000
# Windows delivers Ctrl-C only between waits.
_WAIT_MILLISECONDS = 200


class Connection:
    """One end of a pipe, with the methods of a socket that the client and the daemon use."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self._timeout: float | None = None
        self._is_reading = self._is_writing = True

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = seconds

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(_Reader(self), _BUFFER_BYTES)

    def recv(self, size: int) -> bytes:
        if not self._is_reading:
            return b""
        try:
            reading, _ = _winapi.ReadFile(self.handle, min(size, _BUFFER_BYTES), overlapped=True)
            self._finish(reading, is_read=True)
        except BrokenPipeError:
            return b""
        return reading.getbuffer() or b""

    def sendall(self, content: bytes) -> None:
        sent = 0
        while sent < len(content):
            if not self._is_writing:
                raise BrokenPipeError
            part = content[sent : sent + _BUFFER_BYTES]
            writing, _ = _winapi.WriteFile(self.handle, part, overlapped=True)
            sent += self._finish(writing, is_read=False)

    def shutdown(self, how: int) -> None:
        """Ends our own waits. The other end learns nothing until `close`."""
        self._is_reading &= how == socket.SHUT_WR
        self._is_writing &= how == socket.SHUT_RD

    def close(self) -> None:
        self.shutdown(socket.SHUT_RDWR)
        handle, self.handle = self.handle, _winapi.NULL
        if handle:
            _winapi.CloseHandle(handle)

    def _finish(self, operation: "_winapi.Overlapped", *, is_read: bool) -> int:
        """Returns how many bytes were moved, which is 0 after `shutdown`."""
        deadline = None if self._timeout is None else time.monotonic() + self._timeout
        try:
            while _is_pending(operation) and (self._is_reading if is_read else self._is_writing):
                if deadline is not None and time.monotonic() >= deadline:
                    raise TimeoutError
        finally:
            operation.cancel()
            moved, _ = operation.GetOverlappedResult(True)
        return moved


class _Reader(io.RawIOBase):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        received = self._connection.recv(len(buffer))
        buffer[: len(received)] = received
        return len(received)


def socket_file(folder: str) -> str:
    return os.path.join(folder, "vault.pipe")


def address_in(file: str) -> str:
    """What another program connects to."""
    with open(file, "rb") as named:
        return named.read().decode(errors="replace")


def connect(file: str, timeout: float | None) -> Connection | None:
    """None if no daemon of this user's listens."""
    try:
        name = address_in(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not (name.startswith(_PREFIX) and name.removeprefix(_PREFIX).isalnum()):
        return None
    try:
        connection = Connection(_open(name, timeout))
    except (FileNotFoundError, PermissionError):
        return None
    if win32.owner_of(connection.handle) != win32.current_user():
        connection.close()  # Somebody has taken a dead daemon's name. The next one takes another.
        return None
    connection.settimeout(timeout)
    return connection


class Listener:
    """Only for the holder of the daemon's lock."""

    def __init__(self, file: str) -> None:
        from pathlib import Path

        from memvault.system.files import write_atomically

        self._name = _PREFIX + os.urandom(16).hex()
        self._is_stopped = False
        self._waiting = self._new_instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
        write_atomically(Path(file), self._name.encode())

    def accept(self) -> Connection | None:
        """The next connection, or None once stopped."""
        try:
            connecting = _winapi.ConnectNamedPipe(self._waiting.handle, overlapped=True)
        except BrokenPipeError:
            pass  # A client came and went. Its connection reads as ended.
        else:
            while _is_pending(connecting) and not self._is_stopped:
                pass
            connecting.cancel()
            connecting.GetOverlappedResult(True)
        if self._is_stopped:
            return None
        # There is always an instance, so the name is never free for another user to take.
        connection, self._waiting = self._waiting, self._new_instance()
        return connection

    def stop(self) -> None:
        self._is_stopped = True

    def close(self) -> None:
        self._waiting.close()

    def _new_instance(self, flags: int = 0) -> Connection:
        return Connection(
            _winapi.CreateNamedPipe(
                self._name,
                _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
                _REJECT_REMOTE_CLIENTS,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                _BUFFER_BYTES,
                _BUFFER_BYTES,
                0,
                ctypes.addressof(win32.only_this_user()),
            )
        )


def has_hung_up(connection: Connection) -> bool:
    try:
        _winapi.PeekNamedPipe(connection.handle)
    except OSError:
        return True
    return False


def is_same_user(connection: Connection, *, or_root: bool = False) -> bool:
    """Windows has already refused everyone else, by the pipe's access list."""
    return True


def _open(name: str, timeout: float | None) -> int:
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFICATION_ONLY
    deadline = None if timeout is None else time.monotonic() + timeout
    while True:
        try:
            return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        if deadline is not None and time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.005)


def _is_pending(operation: "_winapi.Overlapped") -> bool:
    return _winapi.WaitForSingleObject(operation.event, _WAIT_MILLISECONDS) == _winapi.WAIT_TIMEOUT
