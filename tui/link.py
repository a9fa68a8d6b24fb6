"""The terminal UI's connection to the daemon. Nothing here ever blocks the event loop."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, TypeVar, cast

from textual.dom import DOMNode

from memvault.launch import PASSPHRASE_VARIABLE
from vault.home import Home
from vault.model.errors import VaultError
from vault.protocol import Items, R, Rpc
from vault.protocol.daemon import RECOVER, UNLOCK
from vault.server.owner_client import OwnerClient

T = TypeVar("T")
AskPassphrase = Callable[[VaultError], Awaitable[str | None]]

_GATE_REASONS = ("passphrase_required", "wrong_passphrase")
_WATCH_TIMEOUT = 40.0


class Declined(Exception):
    """The owner backed out of something already under way."""


async def in_thread(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, a thread that is stuck does not keep the program from exiting."""
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def in_background(
    node: DOMNode, work: Callable[[], Awaitable[None]], *, exclusive: bool = False
) -> None:
    """Ends with `node`. With `exclusive`, it also ends an earlier run of the same work."""
    node.run_worker(cast(Any, work), group=work.__name__, exclusive=exclusive)


class Link:
    """Each call borrows a connection, so an export holds up neither a search nor a decision."""

    def __init__(self, home: Home, ask: AskPassphrase, *, start: bool) -> None:
        self.home = home
        self.passphrase: str | None = None
        """Asked for once a run, and dropped when the vault is locked."""
        self._ask = ask
        self._start = start
        self._asking = asyncio.Lock()
        self._opening = asyncio.Lock()
        self._idle: list[OwnerClient] = []
        self._watcher = OwnerClient(home, start=False, timeout=_WATCH_TIMEOUT)
        self._clients = [self._watcher]

    async def call(self, method: Rpc[R], /, **params: Any) -> R:
        return await self.run(lambda client: client.call(method, **params))

    async def call_in(self, project: str | None, method: Rpc[R], /, **params: Any) -> R:
        """For the methods that take their project from the connection."""

        def work(borrowed: OwnerClient) -> R:
            with OwnerClient(self.home, project=project, start=self._start) as client:
                client.passphrase = borrowed.passphrase
                return client.call(method, **params)

        return await self.run(work)

    async def items(self, method: Rpc[Items[T]], /, **params: Any) -> list[T]:
        return (await self.call(method, **params))["items"]

    async def run(self, work: Callable[[OwnerClient], T]) -> T:
        """If the gate stops `work`, asks for the passphrase and runs it again."""
        tried = self.passphrase
        try:
            return await in_thread(lambda: self._with_client(work))
        except VaultError as refusal:
            if refusal.reason not in _GATE_REASONS:
                raise
            async with self._asking:
                if self.passphrase in (tried, None):
                    self.passphrase = None
                    self.passphrase = await self._ask(refusal)
            if self.passphrase is None:
                raise Declined from None
        return await in_thread(lambda: self._with_client(work))

    async def unlock(self, passphrase: str | None) -> None:
        """Also checks a passphrase when the vault is open. With None, the keyring is tried."""
        await self._open(passphrase, UNLOCK, passphrase=passphrase)

    async def recover(self, code: str, new: str) -> None:
        await self._open(new, RECOVER, code=code, new_passphrase=new, passphrase=None)

    async def unlocking_done(self) -> None:
        """News that the vault is open can arrive before the reply to the call that opened it."""
        async with self._opening:
            pass

    @property
    def known_passphrase(self) -> str | None:
        return self.passphrase or os.environ.get(PASSPHRASE_VARIABLE) or None

    async def watch(self, method: Rpc[R], /, **params: Any) -> R:
        """A call that never starts the daemon, so that `memvault stop` stays stopped."""
        return await in_thread(lambda: self._watcher.call(method, **params, passphrase=None))

    def close(self) -> None:
        for client in self._clients:
            client.close()

    async def _open(self, to_keep: str | None, method: str, /, **params: Any) -> None:
        async with self._opening:
            await in_thread(lambda: self._with_client(lambda client: client.call(method, **params)))
            self.passphrase = to_keep or self.passphrase

    def _with_client(self, work: Callable[[OwnerClient], T]) -> T:
        try:
            client = self._idle.pop()
        except IndexError:
            client = OwnerClient(self.home, start=self._start)
            self._clients.append(client)
        client.passphrase = self.passphrase
        try:
            return work(client)
        finally:
            client.passphrase = None
            self._idle.append(client)
