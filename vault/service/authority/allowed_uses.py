"""Which agent may run which exact command with a credential, where, and until when."""

import json
from dataclasses import asdict, dataclass, replace
from itertools import chain, count
from typing import Any

from memvault.system.shell import program_name
from vault.keys.commands import Command
from vault.model.errors import VaultError
from vault.model.times import format_optional, format_time
from vault.protocol.authority import Allowed, CredentialInfo, UseInfo
from vault.service.access.agents import require_agent
from vault.service.authority import credentials
from vault.service.caller import Caller
from vault.service.vault import Vault
from vault.store import credentials as table
from vault.store.cipher import Connection, Row

# A shorter value could be in a command by chance.
_TELLING_LENGTH = 8


@dataclass(frozen=True)
class AllowedUse:
    credential: str
    label: str
    """What the agent calls it. Empty asks `allow` to choose one."""
    agent: str
    project: str
    expires_at: int
    command: Command


def allow(vault: Vault, owner: Caller, use: AllowedUse) -> Allowed:
    """Allowing a label or a command again replaces the earlier use."""
    if use.label:
        credentials.require_name(use.label, "use")
    if not require_agent(vault, use.agent).grant.covers(use.project):
        raise VaultError(
            "invalid",
            f"The agent {use.agent} has no grant for that project. Give it one with "
            f"`memvault agent edit {use.agent} --project NAME`.",
        )
    if use.expires_at <= vault.now():
        raise VaultError("invalid", "That expiry has passed. Give a later one, such as 7d.")
    with vault.keyring_lock:
        _refuse_value_in_command(credentials.read_value(vault, use.credential), use.command)
        with vault.change(owner) as change:
            use = replace(use, label=use.label or _free_label(change.connection, use))
            command = json.dumps(asdict(use.command))
            table.save_use(
                change.connection,
                (use.credential, use.label, use.agent, use.project, use.expires_at, command),
            )
            change.note("allow_secret", f"{use.credential} {use.label} for {use.agent}")
    return {"name": use.credential, **_present(use, change.now)}


def disallow(
    vault: Vault,
    owner: Caller,
    name: str,
    label: str | None,
    agent: str | None,
    project: str | None,
) -> int:
    """Withdraw the uses that match every part given. Returns how many there were."""
    credentials.require_entry(vault, name)
    with vault.change(owner) as change:
        removed = table.delete_uses(change.connection, name, label, agent, project)
        if not removed:
            raise VaultError("not_found", "No allowed use matches. See `memvault secret list`.")
        for each_label, each_agent in removed:
            change.note("disallow_secret", f"{name} {each_label} for {each_agent}")
    return len(removed)


def uses_of(vault: Vault, caller: Caller) -> list[AllowedUse]:
    """The caller's uses in its project, expired ones too. A group chat has none."""
    if caller.viewer.shared or caller.viewer.temporary or caller.project is None:
        return []
    with vault.database.read() as connection:
        return _decoded(table.uses(connection, agent=caller.name, project=caller.project))


def list_credentials(vault: Vault) -> list[CredentialInfo]:
    now = vault.now()
    with vault.database.read() as connection:
        rows = table.listed(connection)
        uses = _decoded(table.uses(connection))
    return [
        {
            "name": name,
            "created_at": format_time(created_at),
            "last_used_at": format_optional(last_used_at),
            "uses": [_present(each, now) for each in uses if each.credential == name],
        }
        for name, created_at, last_used_at in rows
    ]


def _decoded(rows: list[Row]) -> list[AllowedUse]:
    return [
        AllowedUse(credential, label, agent, project, expires_at, _command(json.loads(command)))
        for credential, label, agent, project, expires_at, command in rows
    ]


def _command(fields: dict[str, Any]) -> Command:
    return Command(arguments=tuple(fields.pop("arguments")), **fields)


def _free_label(connection: Connection, use: AllowedUse) -> str:
    """The label that this command already has, else the program's name, numbered if it is taken."""
    siblings = _decoded(table.uses(connection, use.credential, use.agent, use.project))
    for each in siblings:
        if each.command.arguments == use.command.arguments:
            return each.label
    program = program_name(use.command.arguments[0])
    base = "".join(filter(lambda each: each.isascii() and each.isalnum(), program))[:40] or "run"
    labels = chain([base], (f"{base}-{number}" for number in count(2)))
    return next(label for label in labels if all(each.label != label for each in siblings))


def _refuse_value_in_command(value: str, command: Command) -> None:
    if len(value) >= _TELLING_LENGTH and any(value in each for each in command.arguments):
        raise VaultError(
            "secret_detected",
            "Nothing was allowed: the command holds the credential's value, and agents are shown "
            f"the command. Have it read the variable {command.variable} instead.",
        )


def _present(use: AllowedUse, now: int) -> UseInfo:
    return {
        "use": use.label,
        "agent": use.agent,
        "project": use.project,
        "command": list(use.command.arguments),
        "env": use.command.variable,
        "folder": use.command.folder,
        "timeout": use.command.timeout,
        "expires_at": format_time(use.expires_at),
        "expired": use.expires_at <= now,
    }
