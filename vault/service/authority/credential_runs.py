"""Using a credential by reference: the caller names it, and gets only masked output."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memvault.types import CommandOutput
from vault.keys import commands
from vault.model.errors import VaultError
from vault.service.authority import credentials
from vault.service.authority.allowed_uses import AllowedUse, uses_of
from vault.service.caller import Caller
from vault.service.vault import CREDENTIAL_RUNS_AT_ONCE, Vault
from vault.store.credentials import note_used


def use_credential(
    vault: Vault, caller: Caller, name: str, label: str | None, is_abandoned: Callable[[], bool]
) -> CommandOutput:
    """Run a command that the owner allowed this agent."""
    with _refusals_audited(vault, caller, name):
        use = _choose(vault, caller, name, label)
        output = _run(vault, caller, name, use.command, f"{name} {use.label}", is_abandoned)
        return {"use": use.label, **output}


def run_as_owner(
    vault: Vault,
    owner: Caller,
    name: str,
    command: commands.Command,
    is_abandoned: Callable[[], bool],
) -> CommandOutput:
    with _refusals_audited(vault, owner, name):
        return _run(vault, owner, name, command, name, is_abandoned)


def audit_refusal(vault: Vault, caller: Caller, name: str, refusal: VaultError) -> None:
    # The ledger is for ever, so it never takes a name that only the caller vouches for.
    subject = name if credentials.is_known(vault, name) else "unknown credential"
    with vault.change(caller) as change:
        change.note("refuse_secret", f"{subject}: {refusal.reason or refusal.code}")


def _choose(vault: Vault, caller: Caller, name: str, label: str | None) -> AllowedUse:
    now = vault.now()
    own = [each for each in uses_of(vault, caller) if each.credential == name]
    named = [each for each in own if label in (None, each.label)]
    live = [each for each in named if each.expires_at > now]
    if len(live) == 1:
        return live[0]
    choices = ", ".join(each.label for each in own if each.expires_at > now)
    if live:
        raise VaultError("invalid", f"Say which `use` to run: {choices}.", "use_required")
    if named:
        raise VaultError(
            "forbidden",
            "The permission to use this credential has expired. The owner can renew it with "
            "`memvault secret allow`.",
            "expired",
        )
    # The same words whether or not the credential exists.
    raise VaultError(
        "forbidden",
        f"That use is not allowed. Allowed with this credential: {choices}."
        if choices
        else "You may not use a credential of that name here. `context` lists those that you "
        "may; the owner adds one with `memvault secret allow`.",
        "not_allowed",
    )


def _run(
    vault: Vault,
    caller: Caller,
    name: str,
    command: commands.Command,
    note: str,
    is_abandoned: Callable[[], bool],
) -> CommandOutput:
    running = vault.credential_runs
    if not running.acquire(blocking=False):
        raise VaultError(
            "rate_limited",
            f"The limit is {CREDENTIAL_RUNS_AT_ONCE} commands with credentials at once. Try "
            "again when one has ended.",
            "busy",
        )
    try:
        value = credentials.read_value(vault, name)
        # Audited first: a use that cannot be recorded does not happen.
        with vault.change(caller) as change:
            note_used(change.connection, name, change.now)
            change.note("use_secret", note)
        output = commands.run(command, value, lambda: vault.closing.is_set() or is_abandoned())
        return {
            "name": name,
            "exit_code": output.exit_code,
            "stdout": output.stdout,
            "stderr": output.stderr,
            "truncated": output.truncated,
            "timed_out": output.timed_out,
        }
    finally:
        running.release()


@contextmanager
def _refusals_audited(vault: Vault, caller: Caller, name: str) -> Iterator[None]:
    try:
        yield
    except VaultError as refusal:
        audit_refusal(vault, caller, name, refusal)
        raise
