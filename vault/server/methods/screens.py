"""The owner's methods behind the terminal UI's screens."""

from pydantic import Field

from memvault.types import Record
from vault.model.errors import VaultError
from vault.protocol import Items
from vault.protocol.records import (
    OVERVIEW,
    OVERVIEW_INBOX,
    OVERVIEW_TRAIL,
    OVERVIEW_TURNS,
    VISIT,
    InboxLists,
    LastVisit,
    Overview,
    Trail,
)
from vault.protocol.subjects import (
    ALIKE_AMONG,
    SEARCH,
    SUBJECT_LIST,
    SUBJECT_SHOW,
    Matches,
    SubjectInfo,
    SubjectPage,
)
from vault.server.methods.memory import Get, checked_query, instant
from vault.server.methods.records import Filtered, filter_of
from vault.server.params import Ids, Label, Params, Text
from vault.server.registry import Api, Call
from vault.service.conversations import review
from vault.service.reading import exact_search, overview, subjects

API = Api()


class Limited(Params):
    limit: int = Field(50, ge=1, le=2**31)


class OverviewOf(Limited):
    project: Text | None = None
    since: Label | None = None


class TrailOf(Limited):
    agent: Label | None = None


class Search(Filtered):
    query: Text
    count_to: int | None = Field(None, ge=1, le=2**31)


class Subject(Params):
    name: Text | None = None


class Among(Params):
    ids: Ids


@API.for_owner(SEARCH)
def search(call: Call, params: Search) -> Matches:
    if not params.query.strip():
        raise VaultError("invalid", "There is nothing to search for. Give some words.")
    wanted, query = filter_of(call, params), checked_query(params.query)
    return exact_search.search(call.vault, wanted, query, params.limit, params.count_to)


@API.for_owner(SUBJECT_LIST)
def list_subjects(call: Call, params: Params) -> Items[SubjectInfo]:
    return {"items": subjects.list_subjects(call.vault)}


@API.for_owner(SUBJECT_SHOW)
def show_subject(call: Call, params: Subject) -> SubjectPage:
    return subjects.subject_page(call.vault, params.name and checked_query(params.name))


@API.for_owner(ALIKE_AMONG)
def alike_among(call: Call, params: Among) -> Items[list[str]]:
    return {"items": review.pairs_among(call.vault, params.ids)}


@API.for_owner(VISIT)
def visit(call: Call, params: Params) -> LastVisit:
    """Notes that the owner is looking, and returns when they last did."""
    return overview.note_visit(call.vault)


@API.for_owner(OVERVIEW)
def get_overview(call: Call, params: OverviewOf) -> Overview:
    since = instant(call, params.since, past=True)
    return overview.overview(call.vault, params.project, since, params.limit)


@API.for_owner(OVERVIEW_INBOX)
def get_inbox(call: Call, params: Limited) -> InboxLists:
    return {**overview.inbox(call.vault, params.limit), **review.questions(call.vault, call.caller)}


@API.for_owner(OVERVIEW_TURNS)
def get_turns(call: Call, params: Get) -> Items[Record]:
    return overview.turns_around(call.vault, params.id)


@API.for_owner(OVERVIEW_TRAIL)
def get_trail(call: Call, params: TrailOf) -> Trail:
    return overview.trail(call.vault, params.agent, params.limit)
