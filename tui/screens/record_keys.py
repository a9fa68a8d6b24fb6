"""The keys that act on records. They are the same wherever records are listed."""

from collections.abc import Callable
from typing import ClassVar, cast

from textual.binding import Binding, BindingType

from memvault.types import Record
from tui.dialogs.messages import Notice
from tui.flows import editing, forgetting
from tui.flows.deciding import APPLIES, Decision, decide, naming
from tui.flows.selecting import agree_to_many
from tui.screens.section import Fetched, Item, Section
from tui.shell import Shell
from tui.widgets.record_pages import fetch_story, record_page
from tui.widgets.records import is_private, is_record
from vault.model.presentation import Json


def _key(key: str, action: str, title: str, help: str, *, show: bool = True) -> Binding:
    return Binding(key, action, title, tooltip=help, show=show)


class RecordKeys(Section[Fetched, Item]):
    BINDINGS: ClassVar[list[BindingType]] = [
        _key(
            "c", "decide('confirm')", "Confirm", "Vouch for it; one that is waiting goes into use"
        ),
        _key("r", "decide('reject')", "Reject", "Turn it down; it is not proposed again"),
        _key("K", "decide('keep')", "Keep", "Refuse a request to forget it"),
        _key("e", "edit", "Edit", "Change its words, kind, expiry or privacy"),
        _key("s", "scope", "Move", "Move it to a project, or to all of them"),
        _key("d", "decide('complete')", "Done", "Mark work as completed"),
        _key("R", "decide('restore')", "Restore", "Bring back what has ended"),
        _key("f", "forget", "Forget", "Preview all that would go, then forget it for good"),
        _key(
            "m",
            "privacy(True)",
            "Mark private",
            "Hide it from agents that may not see private records",
        ),
        _key("m", "privacy(False)", "Not private", "Let all of your agents see it", show=False),
        _key("i", "in_context", "In context", "Read the conversation that it belongs to"),
        _key("x", "decide('expire')", "Expire", "End it now, and keep it as history", show=False),
        _key("X", "decide('revoke')", "Revoke", "Withdraw it, and keep it as history", show=False),
    ]

    @property
    def targets(self) -> list[Record]:
        return [item for item in self.chosen if is_record(item)]

    def can_tick(self, item: Item) -> bool:
        return is_record(item)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        targets = self.targets
        match action:
            case "decide":
                return any(map(APPLIES[cast(Decision, parameters[0])], targets))
            case "privacy":
                return bool(targets) and all(map(is_private, targets)) != parameters[0]
            case "edit":
                return len(targets) == 1 and targets[0]["kind"] != "approval"
            case "in_context":
                return len(targets) == 1 and targets[0]["conversation"] is not None
            case "scope" | "forget":
                return bool(targets)
        return super().check_action(action, parameters)

    def action_decide(self, decision: Decision) -> None:
        records = list(filter(APPLIES[decision], self.targets))
        self._once_agreed(decision.title(), records, lambda: self.decide(decision, records))

    def decide(self, decision: Decision, records: list[Record]) -> None:
        self.act(decide, decision, [record["id"] for record in records], naming(records))

    def action_edit(self) -> None:
        self.act(editing.edit, self.targets[0])

    def action_scope(self) -> None:
        records = self.targets
        self._once_agreed("Move", records, lambda: self.act(editing.change_scope, records))

    def action_privacy(self, private: bool) -> None:
        records = [record for record in self.targets if is_private(record) != private]
        verb = "Hide" if private else "Share"
        self._once_agreed(verb, records, lambda: self.act(editing.set_private, records, private))

    def action_in_context(self) -> None:
        from tui.screens.conversation import Reader  # It has these keys itself.

        record = self.targets[0]
        self.open(Reader(record["conversation"] or "", at=record["id"]))

    def action_forget(self) -> None:
        self.act(forgetting.forget, {"ids": [record["id"] for record in self.targets]})

    def forget_and_leave(self, selector: Json) -> None:
        """For a page whose whole subject goes."""

        async def forget(app: Shell) -> None:
            if await forgetting.forget(app, selector):
                self.go_back()

        self.act(forget)

    def show_details(self, record: Record) -> None:
        async def show(app: Shell) -> None:
            blocks = record_page(await fetch_story(app, record["id"]))
            app.push_screen(Notice("Details", blocks, wide=True))

        self.app.attempt(show, self.app)

    def _once_agreed(self, verb: str, records: list[Record], go_on: Callable[[], None]) -> None:
        """A selection is summed up first, since most of it may be off the screen."""

        async def ask(app: Shell) -> None:
            if await agree_to_many(app, verb, records):
                self.set_ticked({})
                go_on()

        if self.ticked:
            self.act(ask)
        elif self.is_settled():
            go_on()
