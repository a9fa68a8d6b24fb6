"""Authority: what agents may spend and do, and the credentials they may use."""

import asyncio
from typing import ClassVar, cast

from textual.binding import Binding, BindingType

from tui.flows import authority
from tui.flows.deciding import Decision, decide, quoted
from tui.flows.selecting import agree_to_listed
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.authority import approval_row, authority_page, credential_row
from tui.widgets.blocks import Block, empty_state
from tui.widgets.row_list import Heading, ListEntry
from vault.model.text import count_of
from vault.protocol.authority import (
    APPROVAL_LIST,
    APPROVAL_SHOW,
    SECRET_LIST,
    ApprovalInfo,
    CredentialInfo,
)

_ENDED_SHOWN = 20
_DECIDABLE = {"confirm": ["requested"], "reject": ["requested"], "revoke": ["live", "other_device"]}


Fetched = tuple[list[ApprovalInfo], list[CredentialInfo]]


class Authority(ListSection[Fetched, ApprovalInfo | CredentialInfo]):
    TITLE = "Allowed"
    HELP = (
        "An approval lets agents do one thing in one project, up to a limit and until a date. "
        "A credential is used by name, through a command that you allowed."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "c", "decide('confirm')", "Approve", tooltip="Give the approval that was asked for"
        ),
        Binding("r", "decide('reject')", "Refuse", tooltip="Turn the request down"),
        Binding("r", "decide('revoke')", "Revoke", tooltip="End the approval now"),
        Binding("w", "allow", "Allow a command", tooltip="Let one agent run one command with it"),
        Binding("d", "disallow", "Disallow", tooltip="Take an allowed command back"),
        Binding("r", "remove", "Remove", tooltip="Delete the credential from the keyring"),
        Binding("a", "approve", "New approval", tooltip="Give a new approval"),
        Binding("n", "store", "New credential", tooltip="Put a credential in the OS keyring"),
    ]

    async def fetch(self) -> Fetched:
        link = self.app.link
        return await asyncio.gather(link.items(APPROVAL_LIST, all=True), link.items(SECRET_LIST))

    def show(self, fetched: Fetched) -> None:
        approvals, credentials = fetched
        ended = [each for each in approvals if each["state"] not in ("live", "requested")]
        groups = {
            "Asked for": [approval_row(each) for each in approvals if each["state"] == "requested"],
            "Approvals": [approval_row(each) for each in approvals if each["state"] == "live"],
            "Credentials": [credential_row(each) for each in credentials],
            "Not spendable": [approval_row(each) for each in ended[:_ENDED_SHOWN]],
        }
        entries: list[ListEntry] = []
        for title, rows in groups.items():
            entries += [Heading(title, str(len(rows))), *rows] if rows else []
        empty = empty_state(
            "No agent is allowed to spend or use anything",
            "An approval lets agents do one thing, up to a limit and until a date.",
            ("a", "new approval"),
            ("n", "new credential"),
        )
        self.listing.border_title = "What agents are allowed"
        self.listing.show(entries, empty)

    def page(self, data: ApprovalInfo | CredentialInfo) -> list[Block]:
        return authority_page(data)

    async def full_page(self, data: ApprovalInfo | CredentialInfo) -> list[Block]:
        if "action" in data:
            data = await self.app.link.call(APPROVAL_SHOW, id=data["id"])
        return authority_page(data)

    def can_tick(self, item: ApprovalInfo | CredentialInfo) -> bool:
        return "action" in item

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "decide":
            return bool(self._open_to(str(parameters[0])))
        if action in ("allow", "remove", "disallow"):
            is_credential = not self.ticked and "name" in (self.selected or {})
            return is_credential and (action != "disallow" or bool(self._credential["uses"]))
        return super().check_action(action, parameters)

    def _open_to(self, decision: str) -> list[ApprovalInfo]:
        approvals = [item for item in self.chosen if "action" in item]
        return [approval for approval in approvals if approval["state"] in _DECIDABLE[decision]]

    @property
    def _credential(self) -> CredentialInfo:
        return cast(CredentialInfo, self.selected)

    def action_decide(self, decision: Decision) -> None:
        ids, texts = zip(*((a["id"], a["text"]) for a in self._open_to(decision)), strict=True)

        async def send(app: Shell) -> None:
            if await agree_to_listed(app, decision.title(), "approval", list(texts)):
                self.set_ticked({})
                what = quoted(texts[0]) if len(ids) == 1 else count_of(len(ids), "approval")
                await decide(app, decision, list(ids), what)

        if self.is_settled():
            self.act(send)

    def action_approve(self) -> None:
        self.act(authority.approve)

    def action_store(self) -> None:
        self.act(authority.store_credential)

    def action_allow(self) -> None:
        self.act(authority.allow, self._credential)

    def action_disallow(self) -> None:
        self.act(authority.disallow, self._credential)

    def action_remove(self) -> None:
        self.act(authority.remove_credential, self._credential)
