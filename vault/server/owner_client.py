"""The client of the CLI and the TUI: it speaks as the owner, and answers the gate."""

import os
from collections.abc import Callable
from typing import Any, overload

from memvault.client import Client
from memvault.errors import VaultError
from memvault.home import Home
from memvault.launch import PASSPHRASE_VARIABLE, replace_daemon
from vault.protocol import R, Rpc

AskPassphrase = Callable[[VaultError], str | None]
"""Given the refusal, returns the passphrase, or None to let the refusal stand."""


class OwnerClient(Client):
    """When the daemon wants the passphrase, to unlock or for the gate, gets it and tries again."""

    def __init__(
        self,
        home: Home | str | os.PathLike[str] | None = None,
        *,
        project: str | None = None,
        create_project: bool = True,
        ask: AskPassphrase = lambda _refusal: None,
        start: bool = True,
        timeout: float = 3600.0,
    ) -> None:
        super().__init__(home=home, project=project, start=start, timeout=timeout)
        self.passphrase: str | None = None
        """Once the daemon has accepted it, it goes with every request."""
        self._ask = ask
        if not create_project:
            self._hello["create_project"] = False

    @overload
    def call(self, method: Rpc[R], /, **params: Any) -> R: ...
    @overload
    def call(self, method: str, /, **params: Any) -> Any: ...
    def call(self, method: str, /, **params: Any) -> Any:
        if "passphrase" in params:
            return super().call(method, **params)
        try:
            return super().call(method, **params, passphrase=self.passphrase)
        except VaultError as refusal:
            if refusal.reason not in (
                "needs_passphrase",
                "passphrase_required",
                "wrong_passphrase",
            ):
                raise
            if refusal.reason == "wrong_passphrase":
                self.passphrase = None  # It was changed since.
            passphrase = (
                self.passphrase or os.environ.get(PASSPHRASE_VARIABLE) or self._ask(refusal)
            )
            if not passphrase:
                raise
            if refusal.code == "locked":
                super().call("unlock", passphrase=passphrase)
        result = super().call(method, **params, passphrase=passphrase)
        self.passphrase = passphrase
        return result

    def _replace_old_daemon(self) -> None:
        # Tried every time: the owner's terminal may reach a keyring that an agent could not.
        replace_daemon(self.home, self.timeout)
        self._open()

    def _hello_params(self) -> dict[str, Any]:
        # Read late: the daemon writes a new token if the file was lost.
        return {**self._hello, "token": self.home.owner_token()}
