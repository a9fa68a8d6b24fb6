"""Choosing which records to browse."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from sync.importers.protocol import IMPORT_LIST
from tui.dialogs.form import Field, Form, Values
from tui.dialogs.picker import Option
from tui.flows.places import agent_names, local_when, project_names
from tui.shell import Shell
from tui.wording import LAYER_WORDS, STATUS_WORDS, kind_word, who
from vault.agents.local_time import local_zone
from vault.model.presentation import Json
from vault.model.record import KINDS, OWNER, STATUSES
from vault.protocol.records import LIST

Filters = dict[str, str]
"""As typed, under the names that `list` takes."""
Ask = Callable[[Shell, Filters], Awaitable[Filters | None]]

DAY_HINT = "such as yesterday, last week or 9 April"
_PRIVACY = {"yes": "private", "no": "not private"}
_PREPOSITIONS = {
    "project": "in",
    "agent": "from",
    "since": "since",
    "until": "until",
    "as_of": "as of",
}


async def ask_filters(app: Shell, filters: Filters) -> Filters | None:
    importers = sorted({each["source"] for each in await app.link.items(IMPORT_LIST)})
    sources = [OWNER, *await agent_names(app, revoked_too=True), *importers]
    options: dict[tuple[str, str], Mapping[Any, str]] = {
        ("layer", "Group"): LAYER_WORDS,
        ("kind", "Kind"): {kind: kind_word(kind) for kind in KINDS},
        ("project", "Project"): {name: name for name in await project_names(app)},
        ("status", "Status"): {
            status: STATUS_WORDS.get(status, status) for status in STATUSES if status != "deleted"
        },
        ("agent", "From"): {source: who(source) for source in sources},
        ("private", "Privacy"): _PRIVACY,
    }
    fields = [
        Field(
            name,
            label,
            "choice",
            filters.get(name, ""),
            options=[Option("", "any"), *(Option(*pair) for pair in words.items())],
        )
        for (name, label), words in options.items()
    ]
    fields += [
        Field(name, name.title(), value=filters.get(name, ""), hint=DAY_HINT)
        for name in ("since", "until")
    ]
    return await _ask(app, "Filter", fields, filters)


async def ask_day(app: Shell, filters: Filters) -> Filters | None:
    field = Field("as_of", "Day", value=filters.get("as_of", ""), hint=DAY_HINT)
    intro = "See what was true at the end of that day. Leave it empty for today."
    return await _ask(app, "As of", [field], filters, intro)


def as_params(filters: Filters) -> Json:
    days: Json = {
        name: local_when(filters[name], end_of_day=name != "since")
        for name in ("since", "until", "as_of")
        if name in filters
    }
    private = {"private": filters["private"] == "yes"} if "private" in filters else {}
    return {**filters, **days, **private, "timezone": local_zone()}


def in_words(name: str, value: str) -> str:
    if words := {"layer": LAYER_WORDS, "private": _PRIVACY, "status": STATUS_WORDS}.get(name):
        return words.get(value, value)
    if name == "kind":
        return kind_word(value)
    return f"{_PREPOSITIONS.get(name, '')} {who(value) if name == 'agent' else value}".strip()


async def _ask(
    app: Shell, title: str, fields: list[Field], filters: Filters, intro: str = ""
) -> Filters | None:
    async def check(values: Values) -> Filters:
        chosen = {
            name: value.strip() for name, value in (filters | values).items() if value.strip()
        }
        await app.link.call(LIST, **as_params(chosen), limit=1)  # A bad date is refused here.
        return chosen

    return await app.push_screen_wait(Form(title, fields, check, intro, "Show"))
