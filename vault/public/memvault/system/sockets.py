"""What the Unix socket and the loopback port have in common."""

import selectors
import socket

BACKLOG = 256


class SocketListener:
    """Closing a socket does not wake a thread in `accept` on every system, so `stop` does."""

    def __init__(self, listening: socket.socket) -> None:
        self.socket = listening
        self._stop_signal, self._stop_switch = socket.socketpair()
        self._selector = selectors.DefaultSelector()
        self._selector.register(listening, selectors.EVENT_READ)
        self._selector.register(self._stop_signal, selectors.EVENT_READ)
        listening.setblocking(False)

    def accept(self) -> socket.socket | None:
        """The next connection, or None once stopped."""
        while all(key.fileobj is self.socket for key, _ in self._selector.select()):
            try:
                return self.socket.accept()[0]
            except BlockingIOError:
                continue
        return None

    def stop(self) -> None:
        self._stop_switch.close()

    def close(self) -> None:
        for resource in (self._selector, self.socket, self._stop_signal, self._stop_switch):
            resource.close()


def has_hung_up(connection: socket.socket) -> bool:
    """For a reply that is still to come over TCP, where only sending tells a peer that has closed
    from one that has finished sending. JSON may begin with spaces."""
    timeout = connection.gettimeout()
    connection.settimeout(0)
    try:
        if not connection.recv(1, socket.MSG_PEEK):
            connection.send(b" ")
    except BlockingIOError:
        pass
    except OSError:
        return True
    finally:
        connection.settimeout(timeout)
    return False
