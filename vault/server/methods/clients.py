"""For AI clients: the one call that a lifecycle hook makes, and a profile for web apps."""

from pydantic import Field

from memvault.types import Record
from vault.model.presentation import Json, present
from vault.protocol import Items, Rpc
from vault.protocol.records import WEB_PROFILE
from vault.server.params import Params, Text
from vault.server.registry import Api, Call
from vault.service.access.projects import relink_notice
from vault.service.conversations.bridges import close_bridges
from vault.service.conversations.hooks import Event, Moment
from vault.service.reading.web_profile import web_profile

API = Api()


class HookEvent(Params):
    moment: Moment
    text: Text = ""
    turn: str = ""
    private_words: list[str] = Field(default_factory=list, max_length=1000)
    headless: bool = False
    scheduled: list[str] = Field(default_factory=list, max_length=100)
    discarded: bool = False
    repeat_briefing: bool = False
    answer_by: float | None = None
    resumed: bool = False
    has_tool_hook: bool = False
    client_process: int | None = None


@API.for_anyone(Rpc[Json]("hook.event"))
def hook_event(call: Call, params: HookEvent) -> Json:
    notice = call.handshake.match and relink_notice(call.handshake.match)
    if params.moment in ("start", "compact", "end"):
        call.vault.guard.start_over(call.caller)
    if params.moment == "end" and params.client_process is not None:
        close_bridges(call.vault, call.caller, params.client_process)
    fields = params.model_dump(exclude={"client_process"})
    event = Event(**fields, folder=call.handshake.folder, notes=[notice] if notice else [])
    return call.vault.hooks.handle(call.caller, event)._asdict()


@API.for_owner(WEB_PROFILE)
def get_web_profile(call: Call, params: Params) -> Items[Record]:
    return {"items": [present(each, call.vault.now()) for each in web_profile(call.vault)]}
