"""One conversation, whole and in order, with what was saved from it in place."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from memvault.types import Record
from tui.display import ACCENT, GOOD, MUTED, clock_time, day_name, dotted, line, local_day, plain
from tui.flows import editing, forgetting
from tui.screens.record_keys import RecordKeys
from tui.widgets.blocks import empty_state
from tui.widgets.records import caveat, is_private, speaker_of
from tui.widgets.row_list import Heading, ListEntry, Look, Row, RowList
from tui.widgets.transcript import Transcript
from tui.wording import kind_word, status_word, who
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.timeline import SHOW_CONVERSATION, ConversationRecords

_PAGE = 200
_SAID = ("turn", "summary")


class Reader(RecordKeys[ConversationRecords, Record]):
    TITLE = "Conversation"
    HELP = "A conversation from its start. What was saved from a message stands under it."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "save", "Save this", tooltip="Remember something from this message"),
        Binding("F", "forget_all", "Forget it all", tooltip="The whole conversation"),
        Binding("M", "mark_all", "All private", tooltip="The whole conversation, or the reverse"),
        Binding("escape", "back", "Back"),
    ]

    def __init__(self, conversation: str, *, at: str | None = None, day: str | None = None) -> None:
        """It opens at the record with the id `at`, or at the first message of `day`."""
        super().__init__(Transcript())
        self._conversation = conversation
        self._at, self._day = at, day
        self._wanted = _PAGE
        self._has_more = False

    def compose(self) -> ComposeResult:
        yield self.listing

    async def fetch(self) -> ConversationRecords:
        whole: ConversationRecords = {
            "id": self._conversation,
            "items": [],
            "total": 0,
            "next": None,
        }
        try:
            while True:
                page = await self.app.link.call(
                    SHOW_CONVERSATION, id=whole["id"], cursor=whole["next"], limit=_PAGE
                )
                if page["id"] != whole["id"]:  # It is gone, and its id is the start of another's.
                    return whole
                whole = {**page, "items": whole["items"] + page["items"]}
                is_enough = len(whole["items"]) >= self._wanted and (
                    self.is_loaded or self._start(whole["items"])
                )
                if whole["next"] is None or is_enough:
                    return whole
        except VaultError as error:
            if error.code != "not_found":
                raise
            return whole

    def show(self, fetched: ConversationRecords) -> None:
        records, self._has_more = fetched["items"], fetched["next"] is not None
        self._wanted = max(self._wanted, len(records))
        if not self.listing.rows and (start := self._start(records)):
            self.return_to = [start]
        entries: list[ListEntry] = []
        day = ""
        for record in _in_place(records):
            if record["kind"] == "turn" and day != (day := local_day(record["occurred_at"])):
                entries.append(Heading(day_name(day)))
            entries.append(Row(record["id"], record, _look))
        first = next((record for record in records if record["kind"] in _SAID), None)
        turns = sum(record["kind"] == "turn" for record in records)
        self.listing.border_title = dotted(
            Content(self.TITLE),
            first and who(first["source"]),
            first and first["project"],
            f"the first {turns:,} messages" if self._has_more else count_of(turns, "message"),
        )
        self.listing.show(entries, empty_state("Nothing is left of it", "", ("esc", "back")))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_turn = self.selected is not None and self.selected["kind"] == "turn"
        if action == "save":
            return is_turn and not self.ticked
        if action == "in_context" or (action in ("edit", "scope") and is_turn):
            return False
        if action in ("forget_all", "mark_all"):
            return self.selected is not None
        return super().check_action(action, parameters)

    def on_row_list_near_end(self) -> None:
        if self._has_more:
            self._has_more, self._wanted = False, self._wanted * 2
            self.reload()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.show_details(event.row.data)

    def action_save(self) -> None:
        self.act(editing.add, self.targets[0]["project"], self.targets[0])

    def action_forget_all(self) -> None:
        self.forget_and_leave({"conversation": self._conversation})

    def action_mark_all(self) -> None:
        self.act(
            forgetting.mark_private, "this conversation", [{"conversation": self._conversation}]
        )

    def _start(self, records: list[Record]) -> str | None:
        for record in records:
            if record["id"] == self._at or (
                self._at is None and local_day(record["occurred_at"]) >= (self._day or "")
            ):
                return record["id"]
        return None


def _in_place(records: list[Record]) -> list[Record]:
    """What was saved follows the last message that it came from, even if it was saved later."""
    places = {record["id"]: n for n, record in enumerate(records) if record["kind"] == "turn"}

    def place(numbered: tuple[int, Record]) -> tuple[int, int]:
        number, record = numbered
        sources = [] if record["kind"] in (*_SAID, "handoff") else record["derived_from"]
        return max((places[id] for id in sources if id in places), default=number), number

    return [record for _, record in sorted(enumerate(records), key=place)]


def _look(record: Record) -> Look:
    if record["kind"] == "turn":
        name = line(
            speaker_of(record) or who(record["source"]),
            f"bold {ACCENT}" if record["speaker"] == "user" else "bold",
        )
        title = dotted(name, clock_time(record["occurred_at"]), caveat(record))
    elif record["kind"] == "summary":
        title = line("Summary", f"bold {MUTED}")
    else:
        title = "  " + dotted(line("↳ saved", GOOD), kind_word(record["kind"]), status_word(record))
    style = "" if record["kind"] == "turn" else f"italic {MUTED}"
    return Look("  " + plain(record["text"], style), note=title, is_private=is_private(record))
