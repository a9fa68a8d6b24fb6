"""The daemon's side of the bridge: one agent, one conversation, in one project."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memvault.client import name_or_folder
from vault.agents.audience import PASS_ARGUMENT, is_private_pass
from vault.agents.environment import is_within, working_folder
from vault.agents.hooks.dialects import DIALECTS
from vault.agents.local_time import local_zone, pinned
from vault.agents.mcp.arguments import read_arguments
from vault.agents.mcp.results import render
from vault.agents.mcp.tools import TOOLS
from vault.home import Home
from vault.model.errors import VaultError
from vault.server.client import Client

_CALL_SECONDS = 55.0  # Some clients give up after a minute, and would not show our reason.
_SECRET_COMMAND_SECONDS = 330.0
_CLOSE_SECONDS = 1.0
_SWITCHED_OFF = (
    "The user has switched memory off in this client. Carry on without it. memvault's prompt `on`, "
    "or restarting the client, turns it back on."
)


class Cancellation:
    """Cancelling hangs up on the daemon, so the next call does not wait behind this one."""

    def __init__(self) -> None:
        self._client: Client | None = None
        self._is_cancelled = False

    def call(self, client: Client, method: str, params: dict[str, Any]) -> dict[str, Any]:
        client.hello()  # It may have to start the daemon, and the call is not sent until then.
        self._client = client
        if self._is_cancelled:
            raise VaultError("unavailable", "The call was cancelled.")
        return dict(client.call(method, **params))

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._client is not None:
            self._client.close()


class Bridge:
    def __init__(
        self, home: Home, *, agent: str | None, project: str | None, audience: str, temporary: bool
    ) -> None:
        self.has_fixed_project = project is not None
        self._home = home
        self._agent = agent
        self._project = name_or_folder(project) if project else working_folder()
        self._audience = audience
        self._temporary = temporary
        # A hook of the same client process finds it by this name, and ends it with its own.
        self._conversation = f"mcp-{os.getppid()}-{os.urandom(8).hex()}"
        self._clients: dict[str, Client] = {}
        self._has_scratch = self._is_off = False

    def use_roots(self, folders: list[str]) -> None:
        """Of several roots, the one that we were started in is the one being worked on."""
        folders = [folder for folder in folders if os.path.isabs(folder)]
        here = working_folder() or os.sep
        around = [folder for folder in folders if is_within(here, folder)]
        if folders:
            self._project = max(around, key=len) if around else folders[0]
            self._disconnect()

    def switch(self, *, off: bool) -> None:
        """Hooks keep each conversation apart. Without them, all of the client's are one to us."""
        self._is_off = off and self._agent not in DIALECTS

    def call(self, tool_name: str, arguments: Mapping[str, Any], cancellation: Cancellation) -> str:
        tool = TOOLS.get(tool_name)
        if tool is None:
            raise VaultError("invalid", f"There is no such tool. Use {', '.join(TOOLS)}.")
        if self._is_off:
            raise VaultError("paused", _SWITCHED_OFF)
        arguments = dict(arguments)
        audience = self._audience_of(arguments.pop(PASS_ARGUMENT, None))
        params = _in_local_time(tool.name, read_arguments(tool, arguments))
        self._has_scratch |= params.get("kind") == "scratch"
        if tool.name == "use_secret":
            with self._connect(audience, _SECRET_COMMAND_SECONDS) as client:
                return render(tool.name, cancellation.call(client, tool.method, params))
        if audience not in self._clients:
            self._clients[audience] = self._connect(audience, _CALL_SECONDS)
        try:
            return render(
                tool.name, cancellation.call(self._clients[audience], tool.method, params)
            )
        except VaultError as error:
            if error.code == "unauthenticated":  # The agent may be added again, with a new token.
                self._disconnect()
            raise

    def close(self) -> None:
        """Scratch ends with its conversation. If this fails, the vault closes it when idle."""
        if self._has_scratch:
            with (
                suppress(VaultError),
                self._connect(self._audience, _CLOSE_SECONDS, start=False) as client,
            ):
                client.call("conversation.close")

    def _audience_of(self, given_pass: object) -> str:
        token = self._home.agent_token(self._agent) if self._agent and given_pass else None
        return "private" if token and is_private_pass(given_pass, token) else self._audience

    def _disconnect(self) -> None:
        clients, self._clients = self._clients, {}
        for client in clients.values():
            client.close()

    def _connect(self, audience: str, timeout: float, *, start: bool = True) -> Client:
        """Clients hand their environment to every server, so its token may be someone else's."""
        self._home.require_vault()
        own_token = self._home.agent_token(self._agent) if self._agent else None
        if token := own_token or os.environ.get("MEMVAULT_TOKEN"):
            client = Client(
                token,
                home=self._home,
                project=self._project,
                conversation=self._conversation,
                audience=audience,
                temporary=self._temporary,
                start=start,
                timeout=timeout,
            )
            if own_token or not self._agent or client.hello()["agent"] == self._agent:
                return client
            client.close()
        raise VaultError(
            "unauthenticated",
            f"The vault in {self._home.folder} has no token for an agent named {self._agent!r}. "
            f"Ask the user to run `memvault connect {self._agent}`.",
        )


def _in_local_time(tool_name: str, params: dict[str, Any]) -> dict[str, Any]:
    if tool_name == "recall":
        return {**params, "timezone": local_zone()}
    for name in params.keys() & {"occurred_at", "expires_at"}:
        params[name] = pinned(params[name], end_of_day=name == "expires_at")
    return params
