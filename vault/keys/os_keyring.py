"""The OS keyring, made safe to rely on: only secure backends, and never a call that hangs.

Failures are `VaultError`s with the reason `keyring_absent`, `keyring_locked`, `keyring_timeout`
or `keyring_failed`. An entry that is not there is `None`, which is not a failure.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from memvault.system.keyrings import CREDENTIAL_MANAGER, SECRET_SERVICE, system_keyring
from vault.model.errors import VaultError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "memvault"

_Result = TypeVar("_Result")


class OsKeyring:
    """One vault's entries. Their names start with its id, which keeps two vaults apart."""

    def __init__(self, vault_id: str, folder: Path, deadline: float | None = None) -> None:
        self._vault_id = vault_id
        self._folder = folder
        self._deadline = system_keyring().patience if deadline is None else deadline

    def get(self, name: str) -> str | None:
        return self._call(lambda backend: backend.get_password(SERVICE, self._entry(name)))

    def set(self, name: str, value: str) -> None:
        self._call(lambda backend: backend.set_password(SERVICE, self._entry(name), value))
        if self.get(name) != value:
            raise _failed("did not keep what it was given")

    def delete(self, name: str) -> None:
        if self.get(name) is not None:
            self._call(lambda backend: backend.delete_password(SERVICE, self._entry(name)))

    def _entry(self, name: str) -> str:
        return f"{self._vault_id}/{name}"

    def _call(self, action: Callable[["KeyringBackend"], _Result]) -> _Result:
        return _call(action, self._folder, self._deadline)


def is_usable() -> bool:
    """Whether a secure keyring is there, unlocked and answering."""
    try:
        _call(
            lambda backend: backend.get_password(SERVICE, "probe"), None, system_keyring().patience
        )
    except VaultError:
        return False
    return True


def _call(
    action: Callable[["KeyringBackend"], _Result], folder: Path | None, deadline: float
) -> _Result:
    # Imported late, since a vault with no keyring slot need never pay for it.
    from keyring.errors import KeyringLocked, NoKeyringError

    outcome: Future[_Result] = Future()

    def work() -> None:
        with suppress(InvalidStateError):  # The caller has given up.
            try:
                outcome.set_result(action(_open_backend(folder, outcome)))
            except Exception as error:
                outcome.set_exception(error)

    # A daemon thread, not a pool's: one that is stuck must not keep the process from ending.
    threading.Thread(target=work, name="keyring", daemon=True).start()
    try:
        return outcome.result(deadline)
    except VaultError:
        raise
    except TimeoutError:
        raise VaultError(
            "unavailable",
            f"The OS keyring did not answer within {deadline:g} seconds. "
            + system_keyring().when_slow,
            "keyring_timeout",
        ) from None
    except KeyringLocked:
        raise VaultError(
            "locked",
            "The OS keyring is locked. Unlock it in your desktop's password manager, then try "
            "again.",
            "keyring_locked",
        ) from None
    except NoKeyringError:
        raise _absent("none answers") from None
    except Exception as error:
        # The type only: a backend's message may quote the value.
        raise _failed(f"reported an error ({type(error).__name__})") from None
    finally:
        outcome.cancel()


def _open_backend(folder: Path | None, call: Future[Any]) -> "KeyringBackend":
    from keyring.core import load_config, load_env, load_keyring

    secure = system_keyring().backend
    if secure is None:
        raise _absent("memvault knows none for this system")
    try:
        # RuntimeError: the configured backend cannot see its service, which we may yet find.
        with suppress(RuntimeError):
            configured = load_env() or load_config()
            name = f"{type(configured).__module__}.{type(configured).__name__}"
            if configured is not None and name != secure:
                raise _absent(f"PYTHON_KEYRING_BACKEND or keyringrc.cfg selects {name}")
    except (ImportError, AttributeError):
        raise _absent("PYTHON_KEYRING_BACKEND or keyringrc.cfg names an unknown one") from None
    if secure == SECRET_SERVICE:
        from vault.keys.secret_service import SessionKeyring

        return SessionKeyring(folder, call)
    if secure == CREDENTIAL_MANAGER:
        from vault.keys.credential_manager import CredentialManager

        return CredentialManager()
    return load_keyring(secure)


def _absent(cause: str) -> VaultError:
    return VaultError(
        "unavailable",
        f"There is no secure OS keyring: {cause}. {system_keyring().when_absent}",
        "keyring_absent",
    )


def _failed(fault: str) -> VaultError:
    return VaultError(
        "unavailable",
        f"The OS keyring {fault}. Check it in your desktop's password manager, then try again.",
        "keyring_failed",
    )
