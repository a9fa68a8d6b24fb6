"""Documents: what programs built on a framework keep in the vault, to read and to forget."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from tui.dialogs.messages import Question
from tui.display import ACCENT, BAD, MUTED, ago, dotted, key_hint, line, when
from tui.document_wording import NO_DOCUMENTS, describe_erasure, namespace_name, size_in_words
from tui.flows.deciding import done
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, bullet, empty_state, fields, gap, paragraph, section
from tui.widgets.row_list import Look, Row
from vault.model.text import count_of
from vault.protocol.documents import (
    DOCUMENTS_FORGET,
    DOCUMENTS_LIST,
    DOCUMENTS_SHOW,
    NamespaceInfo,
    ShownDocument,
)

_LATEST = 20
_CHARS_SHOWN = 2000


class Documents(ListSection[list[NamespaceInfo], NamespaceInfo]):
    TITLE = "Documents"
    HELP = (
        "Checkpoints, sessions and memory files, kept exactly as a program stored them. "
        "Only that program reads them. They may hold anything, so they are covered."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "forget", "Forget", tooltip="For good, after a summary"),
        Binding("escape", "back", "Back"),
    ]

    async def fetch(self) -> list[NamespaceInfo]:
        return await self.app.link.items(DOCUMENTS_LIST)

    def show(self, fetched: list[NamespaceInfo]) -> None:
        self.listing.border_title = self.TITLE
        advice = "A program on LangGraph or a vendor's SDK can keep its threads and files here."
        empty = empty_state(NO_DOCUMENTS.removesuffix("."), advice, ("esc", "back"))
        self.listing.show((Row(each["id"], each, _look) for each in fetched), empty)

    def page(self, data: NamespaceInfo) -> list[Block]:
        about = [
            ("Kept by", line(data["agent"])),
            ("Project", line(data["project"] or "all projects")),
            ("Holds", _extent(data)),
            ("Changed", when(data["changed_at"])),
        ]
        return [paragraph(namespace_name(data), "bold"), gap, fields(about)]

    async def full_page(self, data: NamespaceInfo) -> list[Block]:
        if not self.app.is_revealed:
            return [*self.page(data), gap, paragraph(key_hint("v", "show what it holds"))]
        latest = await self.app.link.call(DOCUMENTS_SHOW, id=data["id"], limit=_LATEST)
        blocks = [*self.page(data), *map(_document, reversed(latest["items"]))]
        if earlier := latest["documents"] - len(latest["items"]):
            more = f"And {earlier:,} earlier, which `memvault documents export` writes out."
            blocks += [gap, paragraph(more, MUTED)]
        return blocks

    def can_tick(self, item: NamespaceInfo) -> bool:
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.chosen) if action == "forget" else super().check_action(action, parameters)

    def action_forget(self) -> None:
        self.act(_forget, [namespace["id"] for namespace in self.chosen])


async def _forget(app: Shell, ids: list[str]) -> None:
    going = [await app.link.call(DOCUMENTS_FORGET, id=id, dry_run=True) for id in ids]
    blocks = [bullet(describe_erasure(erasure)) for erasure in going]
    blocks += [gap, paragraph("There is no undo. The program will start these afresh.", MUTED)]
    if await app.push_screen_wait(Question("Forget for good?", blocks, "Forget", danger=True)):
        gone = [(await app.link.call(DOCUMENTS_FORGET, id=id))["documents"] for id in ids]
        app.flash(done(f"Forgot {count_of(sum(gone), 'document')}"))


def _extent(namespace: NamespaceInfo) -> Content:
    count = Content(count_of(namespace["documents"], "document"))
    return dotted(count, size_in_words(namespace["bytes"]))


def _document(document: ShownDocument) -> Block:
    text = document["text"][:_CHARS_SHOWN] + "…" * (len(document["text"]) > _CHARS_SHOWN)
    warning = [paragraph("Changed outside memvault.", BAD)] * document["damaged"]
    title = f"{document['key'][:100]} · {ago(document['updated_at'])}"
    return section(title, [*warning, paragraph(text)])


def _look(namespace: NamespaceInfo) -> Look:
    return Look(
        Content.styled("≡ ", ACCENT) + line(namespace_name(namespace)),
        line(namespace["agent"], MUTED),
        dotted(_extent(namespace), namespace["project"], ago(namespace["changed_at"])),
    )
