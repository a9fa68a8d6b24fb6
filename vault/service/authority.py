"""What a caller is allowed to do right now, for its briefing."""

from typing import NamedTuple

from vault.model.record import Record
from vault.service.caller import Caller
from vault.service.vault import Vault


class Authority(NamedTuple):
    approvals: list[tuple[Record, str]]
    credentials: list[str]


def live_authority(vault: Vault, caller: Caller, action: str | None = None) -> Authority:
    return Authority([], [])
