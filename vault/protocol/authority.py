"""Approvals and credentials. Amounts are decimal strings."""

from typing import NotRequired, TypedDict, final

from memvault.types import Authorization, CommandOutput
from vault.protocol import Items, Rpc


class SpendInfo(TypedDict):
    agent: str
    request_id: str
    at: str
    amount: str | None
    currency: str | None


@final
class ApprovalInfo(TypedDict):
    id: str
    text: str
    state: str
    action: str
    project: str | None
    agent: str | None
    device: str | None
    limit: str | None
    currency: str | None
    uses: int | None
    spent: str
    used: int
    remaining: str | None
    uses_left: int | None
    balance: str
    expires_at: str | None
    supersedes: NotRequired[str | None]
    warnings: NotRequired[list[str]]
    """From `approve`: why agents may be refused what the owner thinks is now allowed."""
    """From `approve`."""
    spends: NotRequired[list[SpendInfo]]
    """From `approval.show`."""


class UseInfo(TypedDict):
    use: str
    agent: str
    project: str
    command: list[str]
    env: str
    folder: str
    timeout: float
    expires_at: str
    expired: bool


@final
class CredentialInfo(TypedDict):
    name: str
    created_at: str
    last_used_at: str | None
    uses: list[UseInfo]


class Allowed(UseInfo):
    name: str


class SecretSet(TypedDict):
    name: str
    replaced: bool


class SecretRemoved(TypedDict):
    name: str
    value_removed: bool


class Disallowed(TypedDict):
    name: str
    removed: int


APPROVE = Rpc[ApprovalInfo]("approve")
AUTHORIZE = Rpc[Authorization]("authorize")
APPROVAL_LIST = Rpc[Items[ApprovalInfo]]("approval.list")
APPROVAL_SHOW = Rpc[ApprovalInfo]("approval.show")
SECRET_SET = Rpc[SecretSet]("secret.set")
SECRET_LIST = Rpc[Items[CredentialInfo]]("secret.list")
SECRET_REMOVE = Rpc[SecretRemoved]("secret.remove")
SECRET_ALLOW = Rpc[Allowed]("secret.allow")
SECRET_DISALLOW = Rpc[Disallowed]("secret.disallow")
SECRET_RUN = Rpc[CommandOutput]("secret.run")
SECRET_USE = Rpc[CommandOutput]("secret.use")
