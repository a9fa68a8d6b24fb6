"""The daemon's side of the bridge: one agent, one conversation, in one project."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from vault.agents.environment import is_within, working_folder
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


class Bridge:
    def __init__(
        self, home: Home, *, agent: str | None, project: str | None, audience: str, temporary: bool
    ) -> None:
        self.has_fixed_project = project is not None
        self._home = home
        self._agent = agent
        self._project = _name_or_folder(project) if project else working_folder()
        self._audience = audience
        self._temporary = temporary
        self._conversation = f"mcp-{os.urandom(12).hex()}"
        self._client: Client | None = None
        self._has_scratch = False

    def use_roots(self, folders: list[str]) -> None:
        """Of several roots, the one that we were started in is the one being worked on."""
        folders = [folder for folder in folders if os.path.isabs(folder)]
        here = working_folder() or os.sep
        around = [folder for folder in folders if is_within(here, folder)]
        if folders:
            self._project = max(around, key=len) if around else folders[0]
            self._disconnect()

    def call(self, tool_name: str, arguments: Mapping[str, Any]) -> str:
        tool = TOOLS.get(tool_name)
        if tool is None:
            raise VaultError("invalid", f"There is no such tool. Use {', '.join(TOOLS)}.")
        params = _in_local_time(tool.name, read_arguments(tool, arguments))
        self._has_scratch |= params.get("kind") == "scratch"
        if tool.name == "use_secret":
            return render(tool.name, self._call_once(tool.method, params, _SECRET_COMMAND_SECONDS))
        client = self._client = self._client or self._connect(_CALL_SECONDS)
        try:
            return render(tool.name, client.call(tool.method, **params))
        except VaultError as error:
            if error.code == "unauthenticated":  # The agent may be added again, with a new token.
                self._disconnect()
            raise

    def close(self) -> None:
        """Scratch ends with its conversation. If this fails, the vault closes it when idle."""
        if self._has_scratch:
            with suppress(VaultError):
                self._call_once("conversation.close", {}, _CLOSE_SECONDS, start=False)

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.close()

    def _call_once(
        self, method: str, params: dict[str, Any], timeout: float, *, start: bool = True
    ) -> dict[str, Any]:
        with self._connect(timeout, start=start) as client:
            return dict(client.call(method, **params))

    def _connect(self, timeout: float, *, start: bool = True) -> Client:
        """Clients hand their environment to every server, so its token may be someone else's."""
        self._home.require_vault()
        own_token = self._home.agent_token(self._agent) if self._agent else None
        if token := own_token or os.environ.get("MEMVAULT_TOKEN"):
            client = Client(
                token,
                home=self._home,
                project=self._project,
                conversation=self._conversation,
                audience=self._audience,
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


def _name_or_folder(project: str) -> str:
    first, separator, _ = project.replace(os.sep, "/").partition("/")
    is_path = first in (".", "..") or (bool(separator) and first in ("", "~"))
    return os.path.abspath(os.path.expanduser(project)) if is_path else project
