"""Approvals: the owner gives them, and agents spend them."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from memvault.types import Authorization
from vault.model.amounts import parse_amount
from vault.model.approvals import ACTION_CHARS, normalise_action
from vault.model.errors import VaultError
from vault.model.times import parse_when
from vault.protocol import Items
from vault.protocol.authority import (
    APPROVAL_LIST,
    APPROVAL_SHOW,
    APPROVE,
    AUTHORIZE,
    ApprovalInfo,
)
from vault.server.params import Label, Params, Text
from vault.server.registry import Api, Call
from vault.service.access.projects import enter_project, match_project
from vault.service.authority import approvals
from vault.service.authority.authorize import ActionRequest, authorize

API = Api()


def _action(action: str) -> str:
    if len(action := normalise_action(action)) > ACTION_CHARS:
        raise VaultError(
            "too_large", f"`action` is over the limit of {ACTION_CHARS} characters. Shorten it."
        )
    return action


def _as_written(amount: Any) -> Any:
    """Models send 19.99 as a number. Its shortest form is what they wrote."""
    return repr(amount) if type(amount) in (int, float) else amount


Action = Annotated[Label, AfterValidator(_action)]
Amount = Annotated[str, BeforeValidator(_as_written)]
Currency = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9]{0,11}$"), AfterValidator(str.upper)]


class Approve(Params):
    action: Action
    project: Text
    expires_at: Label
    agent: Label | None = None
    limit: Amount | None = None
    currency: Currency | None = None
    uses: int | None = Field(None, ge=1, le=10**9)
    fresh: bool = False


class Authorize(Params):
    action: Action
    request_id: Label
    amount: Amount | None = None
    currency: Currency | None = None
    ask: bool = False


class ListApprovals(Params):
    project: Text | None = None
    all: bool = False


class ShowApproval(Params):
    id: Label


@API.for_owner(APPROVE, gate="Approving")
def approve(call: Call, params: Approve) -> ApprovalInfo:
    offer = approvals.Offer(
        **params.model_dump(include={"action", "agent", "currency", "uses", "fresh"}),
        project=one_project(call, params.project),
        limit=None if params.limit is None else parse_amount(params.limit, "limit"),
        expires_at=expiry(call, params.expires_at),
    )
    approval = approvals.approve(call.vault, call.caller, offer)
    return {**approval, "warnings": approvals.hindrances(call.vault, offer)}


@API.for_anyone(AUTHORIZE)
def authorize_deed(call: Call, params: Authorize) -> Authorization:
    amount = None if params.amount is None else parse_amount(params.amount)
    deed = ActionRequest(**params.model_dump(exclude={"amount"}), amount=amount)
    return authorize(call.vault, call.caller, deed)


@API.for_owner(APPROVAL_LIST)
def list_approvals(call: Call, params: ListApprovals) -> Items[ApprovalInfo]:
    project = match_project(call.vault.directory, params.project).name
    return {"items": approvals.list_approvals(call.vault, project, ended_too=params.all)}


@API.for_owner(APPROVAL_SHOW)
def show_approval(call: Call, params: ShowApproval) -> ApprovalInfo:
    return approvals.describe_approval(call.vault, params.id)


def one_project(call: Call, name_or_folder: str) -> str:
    """Authority is always given in a project."""
    name = enter_project(call.vault, name_or_folder).name
    if name is None:
        raise VaultError("invalid", "That folder has no project. Name one with --project.")
    return name


def expiry(call: Call, when: str) -> int:
    return parse_when(when, call.vault.now(), call.vault.settings.zone, end_of_day=True)
