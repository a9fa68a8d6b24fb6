"""What a caller is allowed to do right now, for its briefing."""

import shlex
from typing import NamedTuple

from memvault.system.shell import program_name
from vault.model.approvals import normalise_action
from vault.model.record import Record
from vault.model.text import one_line
from vault.model.times import format_time
from vault.service.authority.allowed_uses import AllowedUse, uses_of
from vault.service.authority.authorize import may_spend
from vault.service.caller import Caller
from vault.service.vault import Vault
from vault.store import spending
from vault.store.reader import UNEXPIRED

_COMMAND_CHARS = 160


class Authority(NamedTuple):
    approvals: list[tuple[Record, str]]
    """Each with what is left of it, in words."""
    credentials: list[str]


def live_authority(vault: Vault, caller: Caller, action: str | None = None) -> Authority:
    """With an `action`, only the approvals for it."""
    now = vault.now()
    with vault.reading(caller.viewer) as visible:
        records = visible.where(f"shelf = 'approval' AND {UNEXPIRED}")
    usable = [each for each in records if caller.is_owner or may_spend(caller, each.for_agent)]
    with vault.database.read() as connection:
        approvals = spending.with_balances(connection, sorted(usable, key=lambda each: each.number))
    wanted = None if action is None else normalise_action(action)
    uses = uses_of(vault, caller) if action is None else []
    return Authority(
        [
            (each.record, each.describe_balance())
            for each in approvals
            if each.state(now) == "live" and wanted in (None, each.terms.action)
        ],
        [_describe(each) for each in uses if each.expires_at > now],
    )


def _describe(use: AllowedUse) -> str:
    program, *arguments = use.command.arguments
    command = one_line(shlex.join([program_name(program), *arguments]), _COMMAND_CHARS)
    until = format_time(use.expires_at)[:16]
    return f"name {use.credential}, use {use.label}, until {until}Z: runs {command}"
