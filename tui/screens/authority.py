"""Authority: what agents may spend and do, and the credentials they may use."""

import asyncio
from typing import Any, ClassVar

from textual.binding import Binding, BindingType

from tui.flows import authority
from tui.flows.deciding import decide
from tui.screens.section import ListSection
from tui.widgets.authority import approval_row, authority_page, credential_row
from tui.widgets.blocks import Block, empty_state
from tui.widgets.row_list import Heading, Row
from vault.model.presentation import Json

_ENDED_SHOWN = 20


class Authority(ListSection):
    TITLE = "Authority"
    HELP = (
        "An approval lets agents do one thing in one project, up to a limit and until a date. "
        "A credential is used by name, through a command that you allowed."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "answer('confirm')", "Grant", tooltip="Give the approval that was asked for"),
        Binding("r", "answer('reject')", "Refuse", tooltip="Turn the request down"),
        Binding("r", "revoke", "Revoke", tooltip="End the approval now"),
        Binding("w", "allow", "Allow a command", tooltip="Let one agent run one command with it"),
        Binding("d", "disallow", "Disallow", tooltip="Take an allowed command back"),
        Binding("r", "remove", "Remove", tooltip="Delete the credential from the keyring"),
        Binding("a", "approve", "Approve", tooltip="Give a new approval"),
        Binding("n", "store", "New credential", tooltip="Put a credential in the OS keyring"),
    ]

    async def fetch(self) -> tuple[list[Json], list[Json]]:
        link = self.app.link
        return await asyncio.gather(
            link.items("approval.list", all=True), link.items("secret.list")
        )

    def show(self, fetched: tuple[list[Json], list[Json]]) -> None:
        approvals, credentials = fetched
        ended = [each for each in approvals if each["state"] not in ("live", "requested")]
        groups = {
            "Asked for": [approval_row(each) for each in approvals if each["state"] == "requested"],
            "Approvals": [approval_row(each) for each in approvals if each["state"] == "live"],
            "Credentials": [credential_row(each) for each in credentials],
            "Not spendable": [approval_row(each) for each in ended[:_ENDED_SHOWN]],
        }
        entries: list[Row | Heading] = []
        for title, rows in groups.items():
            entries += [Heading(title, str(len(rows))), *rows] if rows else []
        empty = empty_state(
            "No agent has any authority",
            "An approval lets agents do one thing, up to a limit and until a date.",
            ("a", "approve"),
            ("n", "new credential"),
        )
        self.listing.border_title = "Authority"
        self.listing.show(entries, empty)

    def page(self, data: Any) -> list[Block]:
        return authority_page(data)

    async def full_page(self, data: Any) -> list[Block]:
        if "action" in data:
            data = await self.app.link.call("approval.show", id=data["id"])
        return authority_page(data)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        item = self.selected or {}
        is_credential = "name" in item
        return {
            "answer": item.get("state") == "requested",
            "revoke": item.get("state") in ("live", "other_device"),
            "allow": is_credential,
            "remove": is_credential,
            "disallow": is_credential and bool(item["uses"]),
        }.get(action, True)

    def action_answer(self, decision: str) -> None:
        if self.is_settled():
            self.act(decide, decision, [self.selected])

    def action_revoke(self) -> None:
        if self.is_settled():
            self.act(decide, "revoke", [self.selected])

    def action_approve(self) -> None:
        self.act(authority.approve)

    def action_store(self) -> None:
        self.act(authority.store_credential)

    def action_allow(self) -> None:
        self.act(authority.allow, self.selected)

    def action_disallow(self) -> None:
        self.act(authority.disallow, self.selected)

    def action_remove(self) -> None:
        self.act(authority.remove_credential, self.selected)
