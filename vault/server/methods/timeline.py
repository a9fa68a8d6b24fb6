"""What happened when: the timeline, and conversations."""

from pydantic import Field

from vault.protocol import timeline as shapes
from vault.server.methods.memory import instant, zone_of
from vault.server.params import Label, Params
from vault.server.registry import Api, Call
from vault.service.reading import timeline

API = Api()


class Period(Params):
    since: Label | None = None
    until: Label | None = None
    timezone: Label | None = None


class Days(Period):
    limit: int = Field(14, ge=1, le=366)
    per_day: int = Field(30, ge=1, le=500)


class Page(Params):
    cursor: Label | None = None
    limit: int = Field(50, ge=1, le=1000)


class PageOfOne(Page):
    id: Label
    limit: int = Field(200, ge=1, le=1000)


@API.for_anyone(shapes.TIMELINE)
def get_timeline(call: Call, params: Days) -> shapes.Timeline:
    zone = zone_of(call, params.timezone)
    since = instant(call, params.since, zone, past=True)
    until = instant(call, params.until, zone, past=True, end_of_day=True)
    span = timeline.Span.between(since, until)
    return timeline.timeline(
        call.vault, call.caller, span, zone, days=params.limit, per_day=params.per_day
    )


@API.for_anyone(shapes.LIST_CONVERSATIONS)
def list_conversations(call: Call, params: Page) -> shapes.Conversations:
    return timeline.list_conversations(call.vault, call.caller, params.cursor, params.limit)


@API.for_anyone(shapes.SHOW_CONVERSATION)
def show_conversation(call: Call, params: PageOfOne) -> shapes.ConversationRecords:
    return timeline.show_conversation(
        call.vault, call.caller, params.id, params.cursor, params.limit
    )
