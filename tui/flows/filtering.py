"""Choosing which records to browse."""

from collections.abc import Awaitable, Callable

from sync.importers.protocol import IMPORT_LIST
from tui.dialogs.form import Field, Form, Values, choice
from tui.flows.places import agent_names, local_when, project_names
from tui.shell import Shell
from tui.wording import who
from vault.model.presentation import Json
from vault.model.record import KINDS, KINDS_OF, OWNER, STATUSES
from vault.protocol.records import LIST

Filters = dict[str, str]
"""As typed, under the names that `list` takes."""
Ask = Callable[[Shell, Filters], Awaitable[Filters | None]]

_DAY_HINT = "such as 2031-04-09, or 7d for a week ago"
_PREPOSITIONS = {
    "project": "in",
    "agent": "from",
    "since": "since",
    "until": "until",
    "as_of": "as of",
}


async def ask_filters(app: Shell, filters: Filters) -> Filters | None:
    importers = sorted({each["source"] for each in await app.link.items(IMPORT_LIST)})
    options: dict[str, list[str]] = {
        "layer": list(KINDS_OF),
        "kind": list(KINDS),
        "project": await project_names(app),
        "status": [each for each in STATUSES if each != "deleted"],
        "agent": [OWNER, *await agent_names(app, revoked_too=True), *importers],
    }
    fields = [
        choice(name, name.title(), names, filters.get(name, ""), "any")
        for name, names in options.items()
    ]
    fields += [
        Field(name, name.title(), value=filters.get(name, ""), hint=_DAY_HINT)
        for name in ("since", "until")
    ]
    return await _ask(app, "Filter", fields, filters)


async def ask_day(app: Shell, filters: Filters) -> Filters | None:
    field = Field("as_of", "Day", value=filters.get("as_of", ""), hint=_DAY_HINT)
    intro = "See what the vault held true at the end of that day. Leave it empty for today."
    return await _ask(app, "As of", [field], filters, intro)


def as_params(filters: Filters) -> Json:
    days: Json = {
        name: local_when(filters[name], end_of_day=name != "since")
        for name in ("since", "until", "as_of")
        if name in filters
    }
    return {**filters, **days}


def in_words(name: str, value: str) -> str:
    if name == "layer":
        return f"{value} layer"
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
