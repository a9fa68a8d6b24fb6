"""The keys that act on records. They are the same wherever records are listed."""

from typing import ClassVar, cast

from textual.binding import Binding, BindingType

from memvault.types import Record
from tui.flows import editing, forgetting
from tui.flows.deciding import APPLIES, Decision, decide, naming
from tui.screens.section import Fetched, Item, Section


def _key(key: str, action: str, title: str, help: str, *, show: bool = True) -> Binding:
    return Binding(key, action, title, tooltip=help, show=show)


class RecordKeys(Section[Fetched, Item]):
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("c", "decide('confirm')", "Confirm", "Vouch for it; a held record goes into use"),
        _key("r", "decide('reject')", "Reject", "Turn it down; it is not proposed again"),
        _key("K", "decide('keep')", "Keep", "Refuse a request to forget it"),
        _key("e", "edit", "Edit", "Change its words, kind, expiry or privacy"),
        _key("s", "scope", "Scope", "Move it to a project, or to all of them"),
        _key("d", "decide('complete')", "Done", "Mark work as completed"),
        _key("R", "decide('restore')", "Restore", "Bring back what has ended"),
        _key("f", "forget", "Forget", "Preview all that would go, then erase it for good"),
        _key("x", "decide('expire')", "Expire", "End it now, and keep it as history", show=False),
        _key("X", "decide('revoke')", "Revoke", "Withdraw it, and keep it as history", show=False),
    ]

    @property
    def targets(self) -> list[Record]:
        selected = self.selected
        return (
            [cast(Record, selected)] if isinstance(selected, dict) and "layer" in selected else []
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "decide":
            return any(map(APPLIES[cast(Decision, parameters[0])], self.targets))
        if action == "edit":
            return len(self.targets) == 1 and self.targets[0]["kind"] != "approval"
        return bool(self.targets) if action in ("scope", "forget") else True

    def action_decide(self, decision: Decision) -> None:
        if self.is_settled():
            self.decide(decision, list(filter(APPLIES[decision], self.targets)))

    def decide(self, decision: Decision, records: list[Record]) -> None:
        self.act(decide, decision, [record["id"] for record in records], naming(records))

    def action_edit(self) -> None:
        self.act(editing.edit, self.targets[0])

    def action_scope(self) -> None:
        if self.is_settled():
            self.act(editing.change_scope, self.targets)

    def action_forget(self) -> None:
        self.act(forgetting.forget, {"ids": [each["id"] for each in self.targets]})
