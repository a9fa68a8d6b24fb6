"""Hand a verified bundle to the daemon, in requests small enough that other writers get a turn."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from sync.bundle import contents
from sync.bundle.protocol import RESTORE_DOCUMENTS
from sync.bundle.reading import Bundle, Memory
from sync.progress import OnProgress, Progress, unwatched
from vault.model import limits
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.server.client import Client

Item = TypeVar("Item")

_RECORDS_AT_ONCE = 500
_BYTES_AT_ONCE = 4 * 1024 * 1024
_COUNTED = ("added", "updated", "held", "erased", "erased_documents")


def import_bundle(
    client: Client,
    bundle: Bundle,
    *,
    own: bool = False,
    project: str | None = None,
    dry_run: bool = False,
    on_progress: OnProgress = unwatched,
) -> Json:
    """With `own`, merge it as it is. Else its records are proposals, in `project` if one is named.

    An import that was interrupted is finished by running it again.
    """
    check_options(own=own, project=project)
    totals: Counter[str] = Counter()
    reasons = Counter("unreadable" for _ in bundle.unreadable)
    out_of_reach: list[str] = []

    def send(**part: Any) -> None:
        part |= {"version": version} if (version := bundle.manifest.version) > 1 else {}
        reply = client.call("bundle.import", own=own, project=project, dry_run=dry_run, **part)
        totals.update({name: reply[name] for name in _COUNTED})
        reasons.update(reply["reasons"])
        out_of_reach.extend(reply["out_of_reach"])

    send()  # The gate and the project are checked even if the bundle is empty.
    # What was forgotten goes first, so that nothing which rests on it is ever let in.
    for stones in _chunks(bundle.tombstones, contents.TOMBSTONES_AT_ONCE):
        send(tombstones=[each.model_dump() for each in stones])
    facts = bundle.facts.model_dump() if own and not dry_run else {}
    identities = facts.pop("identities", [])
    for name, listed in facts.items():
        for chunk in _chunks(listed):
            send(vault={name: chunk})
    done = 0
    for memories in _requests(bundle.memories):
        on_progress(Progress("Comparing" if dry_run else "Importing", done, len(bundle.memories)))
        send(**_with_large_parts_staged(client, bundle, memories))
        done += len(memories)
    if own:
        totals["documents"] = _restore_documents(client, bundle, dry_run, reasons, on_progress)
    elif bundle.documents:
        reasons["documents"] = len(bundle.documents)
    # After the records, so that following a renamed project moves only what the bundle did not.
    for chunk in _chunks(identities):
        send(vault={"identities": chunk})
    if own and not dry_run:
        for number, events in enumerate(_chunks(bundle.events)):
            done = number * limits.BATCH_ITEMS
            on_progress(Progress("Importing the ledger", done, len(bundle.events)))
            send(events=[str(each, "utf-8") for each in events])
    return {
        "format": "bundle",
        **{name: totals[name] for name in (*_COUNTED, "documents")},
        "skipped": reasons.total(),
        "reasons": dict(reasons),
        "out_of_reach": out_of_reach,
        "dry_run": dry_run,
    }


def preview_for_new_vault(bundle: Bundle) -> Json:
    nothing = dict.fromkeys((*_COUNTED, "skipped"), 0)
    counts = {"added": len(bundle.memories), "documents": len(bundle.documents)}
    return {"format": "bundle", **nothing, **counts, "dry_run": True}


def check_options(*, own: bool, project: str | None) -> None:
    if own and project is not None:
        raise VaultError(
            "invalid",
            "Nothing was imported: with --own every record keeps its project. Leave out one of "
            "--own and --project.",
            "usage",
        )


def _restore_documents(
    client: Client, bundle: Bundle, dry_run: bool, reasons: Counter[str], on_progress: OnProgress
) -> int:
    restored = done = 0
    for lines in _requests([Memory(line, ()) for line in bundle.documents]):
        on_progress(Progress("Importing documents", done, len(bundle.documents)))
        part = _with_large_parts_staged(client, bundle, lines)
        reply = client.call(RESTORE_DOCUMENTS, dry_run=dry_run, **part)
        restored, done = restored + reply["restored"], done + len(lines)
        reasons += Counter(forgotten=reply["forgotten"])
    return restored


def _chunks(items: Sequence[Item], size: int = limits.BATCH_ITEMS) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _requests(memories: Sequence[Memory]) -> Iterator[list[Memory]]:
    """A record that is large, or has attachments, ends its request."""
    request: list[Memory] = []
    size = 0
    for memory in memories:
        if request and size + len(memory.line) > _BYTES_AT_ONCE:
            yield request
            request, size = [], 0
        request.append(memory)
        size += len(memory.line)
        if len(request) == _RECORDS_AT_ONCE or memory.attachments:
            yield request
            request, size = [], 0
    if request:
        yield request


def _with_large_parts_staged(client: Client, bundle: Bundle, memories: list[Memory]) -> Json:
    for sha256 in {each for memory in memories for each in memory.attachments}:
        _stage(client, sha256, bundle.files[contents.ATTACHMENTS + sha256])
    if len(memories[0].line) > _BYTES_AT_ONCE:
        _stage(client, "record", memories[0].line)
        return {}
    return {"records": [str(each.line, "utf-8") for each in memories]}


def _stage(client: Client, name: str, content: memoryview) -> None:
    for start in range(0, len(content) or 1, _BYTES_AT_ONCE):
        part = base64.b64encode(content[start : start + _BYTES_AT_ONCE]).decode()
        client.call("bundle.stage", name=name, content=part)
