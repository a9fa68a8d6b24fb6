"""The graph of the MCP reference memory server, and of its forks."""

from collections.abc import Iterator

from sync.importers.formats.source import Source
from sync.importers.items import Finding, Item, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import Entry, Object, as_list, as_object, as_text, as_word

NAME = "mcp-memory"


def claims(source: Source) -> bool:
    is_dump = source.json.has("entities", "relations")  # What its `read_graph` tool returns.
    return is_dump or any(
        as_word(x.get("type")) in ("entity", "relation") for x in source.json.samples
    )


def read(source: Source) -> Iterator[Finding]:
    for key in ("entities", "relations") if "entities" in source.json.top else (None,):
        for entry in source.json.entries(key):
            if isinstance(entry, Skip):
                yield entry
                continue
            fields = as_object(entry.value.get("data")) or entry.value
            if key == "entities" or as_word(entry.value.get("type")) == "entity":
                yield from _entity(entry, fields)
            elif key == "relations" or as_word(entry.value.get("type")) == "relation":
                yield _relation(entry, fields)


def _spoken(name: object) -> str:
    return as_text(name).replace("_", " ")


def _entity(entry: Entry, fields: Object) -> Iterator[Finding]:
    name, observations = _spoken(fields.get("name")), fields.get("observations")
    if not name or not isinstance(observations, list | None):
        yield Skip(entry.place, "is an entity with no name or no list of observations", True)
        return
    sort = as_text(fields.get("entityType"))
    if not observations:
        yield Skip(entry.place, "is an entity with no observations")
    for number, observation in enumerate(as_list(observations), 1):
        place = f"{entry.place}, observation {number}"
        if text := as_text(as_object(observation).get("content", observation)):
            yield Item(
                text=text,
                subject=name,
                kind="fact",
                place=place,
                occurred_at=machine_time(fields.get("createdAt")),
                tags=("observation", sort),
            )
        else:
            yield Skip(place, "has no text", damaged=True)


def _relation(entry: Entry, fields: Object) -> Item | Skip:
    words = [_spoken(fields.get(key)) for key in ("from", "relationType", "to")]
    if not all(words):
        return Skip(entry.place, "is a relation that lacks an end or a type", damaged=True)
    return Item(
        text=" ".join(words),
        kind="fact",
        place=entry.place,
        occurred_at=machine_time(fields.get("createdAt")),
        tags=("relation",),
    )
