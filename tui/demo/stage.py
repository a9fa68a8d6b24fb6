"""The people and programs of the demo: an owner and agents, each on a connection of its own."""

import time
from contextlib import ExitStack
from typing import Any, Self

from vault.home import Home
from vault.model.times import DAY, HOUR, SECOND
from vault.server.client import Client
from vault.server.owner_client import OwnerClient

# Keeps every scene clear of a whole number of hours, where "2h ago" turns into "3h ago".
_ODD_MINUTES = 17 * 60 * SECOND


class Stage:
    def __init__(self, home: Home, passphrase: str, today: int | None) -> None:
        self.home = home
        self.passphrase = passphrase
        self._today = today
        self._connections = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hang_up()

    def go_back(self, days: int = 0, hours: int = 0) -> None:
        """Start a new scene, this long before today."""
        self._set_clock(-days * DAY - hours * HOUR - _ODD_MINUTES)

    def return_to_today(self) -> None:
        self._set_clock(0)

    def owner(self, project: str | None = None) -> OwnerClient:
        client = OwnerClient(self.home, project=project, start=False)
        client.passphrase = self.passphrase
        return self._connections.enter_context(client)

    def agent(self, name: str, project: str | None = None, **hello: Any) -> Client:
        token = self.home.agent_token(name)
        client = Client(token, home=self.home, project=project, start=False, **hello)
        return self._connections.enter_context(client)

    def hang_up(self) -> None:
        self._connections.close()

    def _set_clock(self, from_today: int) -> None:
        self.hang_up()
        today = self._today or time.time_ns() // 1000
        self.owner().call("demo.clock", at=today + from_today)
