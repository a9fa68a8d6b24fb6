"""People and topics. Nothing is stored about them: each page is read off the records."""

from collections import defaultdict
from itertools import islice

from vault.model.mentions import recurring
from vault.model.presentation import present
from vault.model.record import LAYER_OF, LIVE_STATUSES, STATE_KINDS, RecordView
from vault.model.times import format_time
from vault.protocol.subjects import Occasion, SubjectInfo, SubjectPage
from vault.recall.english import STOP_WORDS
from vault.recall.selection import Facets, Selection
from vault.recall.terms import fold
from vault.service.reading.browse import Filter
from vault.service.reading.exact_search import in_order, matching
from vault.service.vault import Vault
from vault.store.reader import UnverifiedReader

_SAMPLED_FACTS, _SAMPLED_TURNS = 400, 800
_LISTED_PEOPLE, _LISTED_TOPICS = 40, 30
_ON_A_PAGE = 300


def list_subjects(vault: Vault) -> list[SubjectInfo]:
    """Names come from an even sample of the vault, and their counts from the index.

    The sample has no sensitive record, so a name that only those hold is not listed.
    """
    numbers = vault.index.sample(Selection(_open_facts), _SAMPLED_FACTS)
    numbers += vault.index.sample(Selection(_open_talk), _SAMPLED_TURNS)
    with vault.inspecting() as everything:
        mentioned = recurring(everything.by_numbers(numbers).values(), STOP_WORDS)
    people = [subject for subject in mentioned if subject.is_person][:_LISTED_PEOPLE]
    topics = [subject for subject in mentioned if not subject.is_person][:_LISTED_TOPICS]
    subjects: list[SubjectInfo] = []
    for name, is_person, _ in (*people, *topics):
        count, last_at = vault.index.count_holding(fold(name), Filter().selection())
        if count:
            last = format_time(last_at)
            subjects.append(
                {"name": name, "is_person": is_person, "mentions": count, "last_at": last}
            )
    return sorted(subjects, key=lambda subject: -subject["mentions"])


def subject_page(vault: Vault, name: str | None) -> SubjectPage:
    """With no name, the page is about the owner."""
    now = vault.now()
    with vault.inspecting() as everything:
        if name is None:
            records = _about_the_owner(vault, everything)
            more = len(records) == _ON_A_PAGE
            records += everything.by_ids({id for record in records for id in record.derived_from})
        else:
            found = matching(vault, everything, Filter(), [" ".join(name.split())])
            records = in_order(everything, list(islice(found, _ON_A_PAGE)))
            more = len(records) == _ON_A_PAGE
        records = list({record.id: record for record in records}.values())
        # An earlier value belongs to the story even if it did not use the name.
        earlier = {record.supersedes for record in records if record.is_state and record.supersedes}
        records += everything.by_ids(earlier - {record.id for record in records})
    talk = [record for record in records if record.kind in ("turn", "summary")]
    facts = [record for record in records if record.kind not in ("turn", "summary", "scratch")]
    stands = {record.id for record in facts if record.status_at(now) in LIVE_STATUSES}
    ended = [record for record in facts if record.id not in stands and record.status != "rejected"]
    ended.sort(key=lambda record: record.ended_at or record.occurred_at, reverse=True)
    readers = vault.read_log.readers_of({record.id for record in records})
    return {
        "current": [present(record, now) for record in facts if record.id in stands],
        "ended": [present(record, now) for record in ended],
        "occasions": _occasions(talk, now),
        "read_by": [{"agent": agent, "at": format_time(at)} for agent, at in readers.items()],
        "more": more,
    }


def _about_the_owner(vault: Vault, everything: UnverifiedReader) -> list[RecordView]:
    return in_order(everything, vault.index.holding("", Selection(_profile))[:_ON_A_PAGE])


def _occasions(talk: list[RecordView], now: int) -> list[Occasion]:
    by_conversation: defaultdict[str, list[RecordView]] = defaultdict(list)
    for record in sorted(talk, key=lambda record: record.occurred_at, reverse=True):
        by_conversation[record.conversation or record.id].append(record)
    return [
        {"mentions": len(records), "fullest": present(max(records, key=_substance), now)}
        for records in by_conversation.values()
    ]


def _substance(record: RecordView) -> tuple[bool, bool, int]:
    """A message says more than a summary of it, and the last one is often only a goodbye."""
    return record.kind == "turn", record.sensitivity != "sensitive", min(len(record.text), 200)


def _profile(facets: Facets) -> bool:
    return LAYER_OF[facets.kind] == "profile"


def _open_facts(facets: Facets) -> bool:
    return facets.kind in STATE_KINDS and facets.kind != "approval" and _is_open(facets)


def _open_talk(facets: Facets) -> bool:
    return facets.kind in ("turn", "event") and _is_open(facets)


def _is_open(facets: Facets) -> bool:
    return facets.sensitivity != "sensitive" and not facets.hidden and facets.status != "rejected"
