"""A record as a page: its whole story, or the case for and against a proposal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby

from rich import filesize
from textual.content import Content

from memvault.types import Attachment, Record
from tui.display import BAD, CAUTION, MUTED, ago, date_and_time, dotted, line, plain, when
from tui.shell import Shell
from tui.widgets.blocks import (
    Block,
    barred,
    columns,
    fields,
    gap,
    hanging,
    heading,
    paragraph,
    section,
    stack,
)
from tui.widgets.records import (
    HELD,
    byline,
    covered,
    highlighted,
    is_private,
    place_of,
    speaker_of,
    standing,
    summary,
)
from tui.wording import (
    device_name,
    editor_of,
    how_known,
    kind_word,
    was_edited,
    when_it_applies,
    who,
)
from vault.protocol.records import HISTORY, OVERVIEW_TURNS, SHOW, Described

_LISTED = 12
_COMPARED_WORDS = 600
_AROUND_QUOTE = 240


@dataclass
class Story:
    record: Record
    shown: Described | None = None
    """What `show` adds, once it has arrived."""
    versions: list[Record] = field(default_factory=list)
    turns: list[Record] = field(default_factory=list)
    """The turn that it came from, between its neighbours."""
    devices: dict[str, str | None] = field(default_factory=dict)
    """By record, the name of the device on which it was last written."""
    doubted_by: list[Record] = field(default_factory=list)


async def fetch_story(app: Shell, record_id: str) -> Story:
    record = await app.link.call(SHOW, id=record_id)
    versions = await app.link.items(HISTORY, id=record_id)
    wordings = groupby(versions, lambda version: (version["id"], version["text"]))
    story = Story(record, record, [[*same][-1] for _, same in wordings])
    story.devices = {
        id: device_name(app.status, device) for id, device in record["revised_on"].items()
    }
    if turn := next((source for source in record["sources"] if source["kind"] == "turn"), None):
        story.turns = await app.link.items(OVERVIEW_TURNS, id=turn["id"])
    if record["doubted_by"]:
        story.doubted_by = [await app.link.call(SHOW, id=record["doubted_by"])]
    if not (app.is_revealed or is_private(record)):
        for others in (
            story.doubted_by,
            story.versions,
            story.turns,
            record["sources"],
            record["derived"],
            record["proposed_changes"],
        ):
            others[:] = map(covered, others)
        record["replaces"] = record["replaces"] and covered(record["replaces"])
    return story


def record_page(story: Story, found: Sequence[str] = ()) -> list[Block]:
    record, shown = story.record, story.shown
    sources = [source for source in shown["sources"] if source not in story.turns] if shown else []
    return [
        paragraph(
            highlighted(plain(record["text"], "bold" if len(record["text"]) < 400 else ""), found)
        ),
        paragraph(dotted(standing(record).label, standing(record).meaning)),
        *_tamper_warning(story),
        gap,
        _provenance(record, story.devices.get(record["id"])),
        _in_context(story),
        section(
            "Waiting to replace it", _listed(shown["proposed_changes"] if shown else []), CAUTION
        ),
        section("Said since", _listed(story.doubted_by), CAUTION),
        section("Versions", _listed(story.versions[::-1]) if len(story.versions) > 1 else []),
        section("Sources", _listed(sources)),
        section("Derived from it", _listed(shown["derived"] if shown else [])),
        section("Attachments", [_attachment(each) for each in record["attachments"]]),
        section("Told to", _readers(shown) if shown else []),
    ]


def proposal_page(story: Story) -> list[Block]:
    record, old = story.record, story.shown["replaces"] if story.shown else None
    if asked := record["details"].get("asked_action"):
        title = f"Asks to {asked} it"
    else:
        title = "Asked to forget" if record["forget_requested"] else "Proposed"
    device = story.devices.get(record["id"])
    if old is None:
        body = side(title, record, plain(record["text"]), device)
    else:
        was, becomes = differences(old["text"], record["text"])
        old_title = "Would replace" if record["held"] else "Replaced"
        body = columns(
            side(title, record, becomes, device),
            side(old_title, old, was, story.devices.get(old["id"])),
        )
    return [
        body,
        *_tamper_warning(story),
        gap,
        paragraph(_consequence(record, old)),
        _in_context(story),
        gap,
        _provenance(record, device),
    ]


def differences(old: str, new: str) -> tuple[Content, Content]:
    """Both texts, with the words that differ picked out."""
    ours, theirs = re.split(r"(\s+)", old), re.split(r"(\s+)", new)
    if max(len(ours), len(theirs)) > _COMPARED_WORDS:
        return plain(old), plain(new)
    was, becomes = Content(), Content()
    for change, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        style = "" if change == "equal" else f"bold underline {CAUTION}"
        was += plain("".join(ours[i:j]), style)
        becomes += plain("".join(theirs[k:m]), style)
    return was, becomes


def side(title: str, record: Record, text: Content, device: str | None = None) -> Block:
    state = standing(record)
    author = speaker_of(record) if record["kind"] == "turn" else who(record["source"])
    about = dotted(state.label, author, ago(record["occurred_at"]))
    if was_edited(record):
        about = dotted(
            state.label,
            editor_of(record, device),
            date_and_time(record["revised_at"]),
        )
    return stack([heading(title), barred(stack([paragraph(text), paragraph(about)]), state.style)])


def _consequence(record: Record, old: Record | None) -> Content:
    state = standing(record)
    if record["forget_requested"]:
        meanwhile = "It is hidden from agents" if record["hidden"] else "It stays in force"
        return plain(f"{meanwhile} until you forget it or keep it.", state.style)
    if state is not HELD:
        return plain(f"{state.meaning}.", MUTED)
    if "conflict" in record["details"]:
        why = "Two devices edited this at once"
    elif record["kind"] == "approval":
        why = "It asks for your approval"
    elif record["layer"] == "policy":
        why = "Agents would follow it as your rule"
    elif record["sensitivity"] == "sensitive":
        why = "It is private"
    elif old and old["confirmed"]:
        why = "It changes something that you confirmed"
    else:
        return plain(f"{state.meaning}.", CAUTION)
    return plain(f"{why}. {state.meaning}.", CAUTION)


def _provenance(record: Record, device: str | None) -> Block:
    edited = dotted(when(record["revised_at"]), editor_of(record, device))
    source = line(who(record["source"]))
    is_backdated = record["occurred_at"][:16] != record["created_at"][:16]
    return fields(
        [
            ("From", dotted(source, how_known(record))),
            ("Kind", kind_word(record["kind"])),
            ("Project", place_of(record)),
            ("Only for", record["for_agent"]),
            ("Applies", when_it_applies(record)),
            ("Happened", when(record["occurred_at"]) if is_backdated else None),
            ("Stored", when(record["created_at"])),
            ("Edited", edited if was_edited(record) else None),
            ("Expires", when(record["expires_at"])),
            ("Ended", when(record["ended_at"])),
            ("Privacy", {"sensitive": "private", "public": "public"}.get(record["sensitivity"])),
            ("Confidence", f"{record['confidence']:.0%}" if record["confidence"] < 1 else None),
            ("Key", record["key"]),
            ("Tags", ", ".join(record["tags"])),
            ("File", record["details"].get("file")),
            ("Id", line(record["id"], MUTED)),
        ]
    )


def _in_context(story: Story) -> Block:
    quote = story.record["quote"]
    if not story.turns:
        return section("In your words", [barred(paragraph(quote, "italic"))] if quote else [])
    turns = [(speaker_of(each), quoted_in(each["text"], quote)) for each in story.turns]
    return section("In your words" if quote else "Where it came up", [barred(fields(turns))])


def quoted_in(text: str, quote: str | None) -> Content:
    before, found, after = text.partition(quote) if quote else (text, "", "")
    if not found:
        return line(text, MUTED)
    before = before if len(before) <= _AROUND_QUOTE else "…" + before[-_AROUND_QUOTE:]
    after = after if len(after) <= _AROUND_QUOTE else after[:_AROUND_QUOTE] + "…"
    return Content.assemble(plain(before, MUTED), plain(found, "bold"), plain(after, MUTED))


def _listed(records: list[Record]) -> list[Block]:
    blocks = []
    for each in records[:_LISTED]:
        about = dotted(byline(each), ago(each["revised_at"]))
        text = summary(each)
        blocks.append(hanging(text[:2], stack([paragraph(text[2:]), paragraph(about)])))
    if len(records) > _LISTED:
        blocks.append(paragraph(f"and {len(records) - _LISTED:,} more", MUTED))
    return blocks


def _attachment(attachment: Attachment) -> Block:
    return paragraph(dotted(line(attachment["name"]), filesize.decimal(attachment["size"])))


def _readers(record: Described) -> list[Block]:
    readers = [(line(each["agent"]), line(ago(each["at"]), MUTED)) for each in record["read_by"]]
    return [fields(readers) if readers else paragraph("No agent has been told it.", MUTED)]


def _tamper_warning(story: Story) -> list[Block]:
    warning = "Changed behind the vault's back, so no agent is served it. Run `memvault check`."
    return [paragraph(warning, f"bold {BAD}")] if story.shown and not story.shown["intact"] else []
