"""What is current for a viewer, as a briefing's entries, best first."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from vault.model.briefing import Entry, entries_for
from vault.model.briefing.choosing import file_loaded_by, rule_order, stacks_concerned, worth
from vault.model.briefing.lines import LONGEST_EXCERPT
from vault.model.changes import sentence_about
from vault.model.history.open_work import is_automatic, steps_in
from vault.model.history.replies import read_reply
from vault.model.history.subjects import Subject, is_same, subject_of
from vault.model.record import Record
from vault.model.stacks import stacks_named, stacks_of_files
from vault.model.turns.own_words import holds_paste
from vault.store import shelves
from vault.store.reader import Reader
from vault.store.shelves import Candidate, Shelf

_CHARS_A_TOKEN = 4
_LINE_OVERHEAD = 15
_LARGEST_SHARE = 1.6
"""Of shelves that could each fill a briefing, none gets more than this times an even share."""
_COUNTED_UP_TO = 1000
_IMPORTED_GLOBAL_FACTS = 5
_HANDOFFS_SHOWN = 4
_LONGEST_CHAIN = 4
_FOLDERS_LISTED, _FILES_OF_A_FOLDER = 30, 300


@dataclass
class Shelved:
    records: dict[Shelf, list[Record]]
    unread: int = 0
    """How many more there are, counting up to a bound."""
    unread_is_floor: bool = False


def read_shelves(
    visible: Reader,
    names: Iterable[Shelf],
    uses: Counter[str],
    budget: int,
    now: int,
    *,
    confirmed_only: bool = False,
    counts_all: bool = True,
) -> Shelved:
    """From each shelf, as much of its best as the budget could give it. Confirmed rules, all."""
    # Each id costs a page to decrypt, and most of them name turns, which are on no shelf.
    most_used = [record_id for record_id, _ in uses.most_common(shelves.pool_size(budget))]
    found = {
        shelf: shelves.candidates(visible, shelf, most_used, budget, confirmed_only=confirmed_only)
        for shelf in names
    }
    room = budget * _CHARS_A_TOKEN
    overfull = sum(sum(map(_chars, on_shelf)) > room for on_shelf in found.values())
    room = min(room, int(room * _LARGEST_SHARE / max(1, overfull)))
    shelved = Shelved({})
    for shelf, on_shelf in found.items():
        on_shelf.sort(key=lambda c: (worth(c, uses[c.id], now), c.number), reverse=True)
        numbers = _filling(room, shelf, on_shelf, in_project=bool(visible.viewer.project))
        by_number = visible.by_numbers(numbers)
        records = [by_number[number] for number in numbers if number in by_number]
        shelved.records[shelf] = _in_rule_order(records) if shelf == "rules" else records
        total = len(on_shelf)
        if shelf != "rules" and total >= shelves.pool_size(budget):
            if counts_all:
                total = shelves.count(visible, shelf, _COUNTED_UP_TO, confirmed_only=confirmed_only)
            shelved.unread_is_floor |= total >= _COUNTED_UP_TO or not counts_all
        shelved.unread += max(0, total - len(numbers))
    return shelved


def _filling(room: int, shelf: Shelf, best: list[Candidate], *, in_project: bool) -> list[int]:
    numbers, imports = [], 0
    for candidate in best:
        is_stray = shelf == "facts" and candidate.origin == "imported" and in_project
        if is_stray and not (candidate.project or candidate.confirmed):
            imports += 1
            if imports > _IMPORTED_GLOBAL_FACTS:
                continue
        if room > 0 or (shelf == "rules" and candidate.confirmed):
            numbers.append(candidate.number)
            room -= _chars(candidate)
    return numbers


def _chars(candidate: Candidate) -> int:
    return min(candidate.length, LONGEST_EXCERPT) + _LINE_OVERHEAD


def with_newer(visible: Reader, entry: Entry, now: int, depth: int = _LONGEST_CHAIN) -> Entry:
    """A doubted record is never shown without what doubts it."""
    record = entry.record
    newer = visible.find(record.doubted_by) if record and record.doubted_by and depth else None
    if record is None or newer is None or not newer.is_current(now):
        return entry
    if newer.is_state:
        return replace(entry, newer=with_newer(visible, entries_for(newer)[0], now, depth - 1))
    remarks = read_reply(newer.text) if newer.speaker == "assistant" else []
    done = "\n".join(text for sort, text in remarks if sort == "done")
    about_it = sentence_about(done or newer.text[:6000], record.text)
    return replace(entry, newer=Entry("history", newer, about_it, speaker_label(newer, about_it)))


def speaker_label(turn: Record, shown: str) -> str:
    if turn.speaker == "user" and holds_paste(shown, turn.text):
        return "pasted"
    return {"user": "the user said", "assistant": "an assistant said"}.get(turn.speaker or "", "")


def open_work(work: Sequence[Record]) -> list[Entry]:
    """Each piece once. An automatic handoff adds only the steps that no task names."""
    entries = [Entry("unfinished", record) for record in work if not is_automatic(record)]
    handoffs = sorted(filter(is_automatic, work), key=lambda h: h.revised_at, reverse=True)
    handoffs = [handoff for handoff in handoffs if steps_in(handoff)][:_HANDOFFS_SHOWN]
    listed: list[Subject] = [subject_of(entry.text) for entry in entries] if handoffs else []
    steps = []
    for handoff in handoffs:
        for step in steps_in(handoff):
            subject = subject_of(step)
            if not any(is_same(subject, other) for other in listed):
                listed.append(subject)
                steps.append(Entry("unfinished", handoff, step))
    # The latest conversation's steps are where work stopped, so a long backlog must not bury them.
    latest = [step for step in steps if step.record is handoffs[0]]
    return [*entries[:5], *latest, *entries[5:], *steps[len(latest) :]]


def of_no_use(
    visible: Reader, records: Sequence[Record], folder: Path | None, query: str = ""
) -> set[str]:
    """The ids of what the client loads by itself, and of habits for stacks that are not here."""
    files = {r.id: file for r in records if (file := file_loaded_by(visible.viewer.agent, r))}
    present = {
        file for file in set(files.values()) if folder is None or os.path.isfile(folder / file)
    }
    useless = {record_id for record_id, file in files.items() if file in present}

    limited = {record.id: stacks for record in records if (stacks := stacks_concerned(record))}
    if limited and visible.viewer.project is not None:
        here = _stacks_in_folder(folder) if folder else set()
        wordings = shelves.latest_wordings(visible, with_turns=not here)
        stated = {record.quote for record in records if record.id in limited}
        said = "\n".join(text for text, _ in wordings if not any(q and q in text for q in stated))
        # Where nothing is known of the project, any of them may be needed.
        if here := here | stacks_named(said):
            here |= stacks_named(query[:2000])
            useless |= {record_id for record_id, stacks in limited.items() if not stacks & here}
    return useless


def _in_rule_order(rules: list[Record]) -> list[Record]:
    """What the user said in passing keeps its rank. Confirmed and imported rules have an order."""
    ordered = [rule for rule in rules if rule.confirmed or rule.origin == "imported"]
    ranked = [rule for rule in rules if not (rule.confirmed or rule.origin == "imported")]
    return ranked + sorted(ordered, key=rule_order)


def _stacks_in_folder(folder: Path) -> set[str]:
    """By the names of files down to two folders deep, where `web/` or `packages/api/` lies."""
    names: list[str] = []
    folders = [(str(folder), 0)]
    for path, depth in islice(folders, _FOLDERS_LISTED):
        try:
            with os.scandir(path) as listing:
                for item in islice(listing, _FILES_OF_A_FOLDER):
                    names.append(item.name)
                    is_own = not item.name.startswith((".", "_", "node_modules", "venv", "target"))
                    if depth < 2 and is_own and item.is_dir(follow_symlinks=False):
                        folders.append((item.path, depth + 1))
        except OSError:
            continue
    return stacks_of_files(names)
