"""The graph of the MCP reference memory server, and of its forks."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding, Item, Skip
from sync.importers.reading.dates import machine_time
from sync.importers.reading.json_file import Entry
from sync.importers.reading.json_values import Object, as_list, as_object, as_text, as_word


def claims(source: Source) -> bool:
    # Its `read_graph` tool returns one object with two arrays, in which no entry has a `type`.
    return source.json.has("entities", "relations") or any(
        as_word(record.get("type")) in ("entity", "relation") or "entityType" in record
        for record in source.json.first("entities")
    )


def read(source: Source) -> Iterator[Finding]:
    arrays: list[str] = [key for key in ("entities", "relations") if key in source.json.top]
    for key in arrays or [""]:
        for entry in source.json.entries(key):
            fields = as_object(entry.value.get("data")) or entry.value
            sort = as_word(entry.value.get("type"))
            if key == "relations" or sort == "relation" or "relationType" in fields:
                yield _relation(entry, fields)
            elif key == "entities" or sort == "entity" or "entityType" in fields:
                yield from _entity(entry, fields)


def places(home: Path, environment: Mapping[str, str]) -> Places:
    if graph := environment.get("MEMORY_FILE_PATH"):
        yield "MCP memory server", "graph", [Path(graph)]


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


FORMAT = Format(
    "mcp-memory",
    claims,
    read,
    is_json=True,
    entry_keys=("entityType", "observations", "relationType"),
    places=places,
)
