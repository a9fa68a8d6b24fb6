"""Items as the daemon takes them, and tracing a file's lines back to an earlier import."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sync.importers.items import Item
from sync.importers.line_changes import changed_lines
from vault.model.text import exact_form
from vault.server.client import Client

Offer = dict[str, Any]

_TRACES = ("subject", "series", "slot", "location", "is_headless")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def offer_of(item: Item) -> Offer:
    digest = _digest(exact_form(item.text))
    values = ((name, getattr(item, name)) for name in item.__slots__ if name not in _TRACES)
    offer: Offer = {name: value for name, value in values if value is not None}
    if item.subject and item.text.startswith(item.subject):
        offer["subject_length"] = len(item.subject) + len(": ")
    if item.location:
        offer["location"] = _digest(item.location)
    slot = _digest(item.slot) if item.slot else digest
    return offer | {"series": _digest(item.series), "slot": slot, "digest": digest}


def offers_of_lines(client: Client, lines: Sequence[Item]) -> list[Offer]:
    """`lines` are all of one file. A line that rewrites an imported one names it in `replaces`."""
    offers: list[Offer] = [
        offer_of(line) | {"position": position} for position, line in enumerate(lines)
    ]
    by_project: dict[str | None, list[Offer]] = defaultdict(list)
    for offer in offers:
        by_project[offer.get("project")].append(offer)
    for project, new in by_project.items():
        texts: dict[str, str] = {offer["digest"]: offer["text"] for offer in new}
        old = _earlier_lines(client, new[0], project, set(texts))
        pairs = changed_lines(
            # A line that is still in the file is unchanged, even if the owner edited its record.
            [texts.get(line["digest"]) or line["text"] for line in old],
            [(lines[offer["position"]].subject, texts[offer["digest"]]) for offer in new],
        )
        for new_index, old_index in pairs.items():
            new[new_index]["replaces"] = old[old_index]["id"]
    return offers


def _earlier_lines(
    client: Client, offer: Offer, project: str | None, digests: set[str]
) -> list[Offer]:
    """The lines taken from this very file, or from a namesake that is mostly the same."""
    files: dict[str | None, list[Offer]] = defaultdict(list)
    for line in _imported(client, offer["series"], project):
        if line.get("rule_file") in (None, offer.get("rule_file")):
            files[line.get("location")].append(line)
    earlier = [
        line
        for location, lines in files.items()
        if (location is not None and location == offer.get("location"))
        or 2 * sum(line["digest"] in digests for line in lines) >= len(lines)
        for line in lines
    ]
    disputed = {line["supersedes"] for line in earlier}
    latest = (line for line in earlier if line["id"] not in disputed)
    return sorted(latest, key=lambda line: line["position"])


def _imported(client: Client, series: str, project: str | None) -> Iterator[Offer]:
    cursor = 0
    while cursor is not None:
        page = client.call("import.lines", series=series, project=project, cursor=cursor)
        yield from (line for line in page["items"] if "position" in line)
        cursor = page["cursor"]
