"""The owner's methods behind the terminal UI's first screens."""

from pydantic import Field

from vault.model.presentation import Json
from vault.server.methods.memory import Get, instant
from vault.server.params import Label, Params, Text
from vault.server.registry import Api, Call
from vault.service.reading import overview

API = Api()


class Limited(Params):
    limit: int = Field(50, ge=1, le=2**31)


class Overview(Limited):
    project: Text | None = None
    since: Label | None = None


class Trail(Limited):
    agent: Label | None = None


@API.for_owner("visit")
def visit(call: Call, params: Params) -> Json:
    """Notes that the owner is looking, and returns when they last did."""
    return overview.note_visit(call.vault)


@API.for_owner("overview")
def get_overview(call: Call, params: Overview) -> Json:
    since = instant(call, params.since, past=True)
    return overview.overview(call.vault, params.project, since, params.limit)


@API.for_owner("overview.inbox")
def get_inbox(call: Call, params: Limited) -> Json:
    return overview.inbox(call.vault, params.limit)


@API.for_owner("overview.turns")
def get_turns(call: Call, params: Get) -> Json:
    return overview.turns_around(call.vault, params.id)


@API.for_owner("overview.trail")
def get_trail(call: Call, params: Trail) -> Json:
    return overview.trail(call.vault, params.agent, params.limit)
