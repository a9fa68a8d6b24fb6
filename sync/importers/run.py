"""Previewing, running and undoing an import. These block, and know nothing of any interface.

Files are parsed here, in the caller's process. The daemon gets small batches, each stored whole,
so an import that is interrupted has lost nothing and can simply be run again.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sync.importers.items import DateOrder, Item, Notice, Skip
from sync.importers.offers import Offer, offer_of, offers_of_lines
from sync.importers.protocol import IMPORT_UNDO, ImportUndone, UndoStep
from sync.importers.report import Report
from sync.importers.scan import NAMELESS_AGENT, Origin, Scan, origin_of
from vault.model.errors import VaultError
from vault.model.record import LAYER_OF
from vault.model.text import require_agent_name
from vault.server.client import Client
from vault.triage import PROPOSALS_PER_CONVERSATION, spot

# Small, because the vault has one writer and agents must not wait long for their turn.
_BATCH_ITEMS = 100
_BATCH_CHARS = 64 * 1024
_HEADLESS = "is the prompt of a headless run. The setting `headless_is_mine` takes these too."


@dataclass(frozen=True, kw_only=True)
class Options:
    project: str | None = None
    """Puts everything in one project, whatever the files say."""
    agent: str | None = None
    """Binds a persona to this agent instead of the one that it came from."""
    confirm: bool = False
    extract: bool = False
    """Also propose facts from what the user said in conversations."""
    date_order: DateOrder | None = None
    encoding: str | None = None
    private: bool = False
    """Marks all of it sensitive."""

    def __post_init__(self) -> None:
        if self.agent is not None:
            require_agent_name(self.agent)
        try:
            "a".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, ValueError):
            message = f"{self.encoding!r} names no encoding. Use one such as windows-1250."
            raise VaultError("invalid", message, "usage") from None


OnProgress = Callable[[float, Report], None]
"""Gets the share that is done, from 0 to 1. It may raise to stop the import."""


def preview(
    client: Client,
    origins: Sequence[Origin],
    options: Options,
    on_progress: OnProgress | None = None,
) -> Report:
    """What `run` would do. Changes nothing."""
    return _Import(client, options, on_progress, None).take(origins)


def run(
    client: Client,
    origins: Sequence[Origin],
    options: Options,
    on_progress: OnProgress | None = None,
    import_id: str | None = None,
) -> Report:
    import_id = import_id or f"i{secrets.token_hex(4)}"
    return _Import(client, options, on_progress, import_id).take(origins)


def undo(client: Client, import_id: str) -> ImportUndone:
    erased, restored, out_of_reach = 0, 0, []
    while True:
        step: UndoStep = client.call(IMPORT_UNDO, id=import_id)
        import_id = step["id"]
        erased, restored = erased + step["erased"], restored + step["restored"]
        out_of_reach += step["out_of_reach"]
        if not step["remaining"]:
            return {
                "id": import_id,
                "erased": erased,
                "restored": restored,
                "out_of_reach": sorted(set(out_of_reach)),
            }


def _agent_of(item: Item, chosen: str | None) -> str | None:
    """A persona is one agent's, unless the owner's own export says that it was everyone's."""
    if item.for_agent or (item.kind == "identity" and not item.exported_id):
        return chosen or item.for_agent or NAMELESS_AGENT
    return None


class _Import:
    def __init__(
        self,
        client: Client,
        options: Options,
        on_progress: OnProgress | None,
        import_id: str | None,
    ) -> None:
        self._client = client
        self._options = options
        self._on_progress = on_progress or (lambda share, report: None)
        self._report = Report(import_id)
        self._batch: list[tuple[Item, Offer]] = []
        self._batch_chars = 0
        self._previewed: set[int] = set()
        self._extracted: Counter[str | None] = Counter()

    def take(self, origins: Sequence[Origin]) -> Report:
        for number, origin in enumerate(origins):
            origin = origin_of(origin) if isinstance(origin, Path) else origin
            scan = Scan(origin, self._options.date_order, self._options.encoding)
            try:
                for item, offer in self._offers(self._items(scan)):
                    is_full = len(self._batch) >= _BATCH_ITEMS or self._batch_chars >= _BATCH_CHARS
                    if is_full and not item.is_extracted:  # A fact goes with its turn.
                        self._send()
                        self._on_progress((number + scan.share) / len(origins), self._report)
                    self._batch.append((item, offer))
                    self._batch_chars += len(item.text)
            except VaultError as error:
                # One file is refused whole, unless it is one of several or some of it was taken.
                is_partial = len(origins) > 1 or self._batch or self._report.added
                if error.reason != "unreadable" or not is_partial:
                    raise
                self._report.note_skip(Skip("", error.message, damaged=True))
            self._report.formats.update(dict.fromkeys(scan.formats, 0))
        self._send()
        self._on_progress(1.0, self._report)
        return self._report

    @cached_property
    def _headless_is_mine(self) -> bool:
        settings = self._client.call("config.list")["items"]
        return any(
            setting["name"] == "headless_is_mine" and setting["value"] for setting in settings
        )

    def _items(self, scan: Scan) -> Iterator[Item]:
        options = self._options
        for finding in scan:
            if isinstance(finding, Skip):
                self._report.note_skip(finding)
            elif isinstance(finding, Notice):
                self._report.notices.append(finding.message)
            elif finding.is_headless and not self._headless_is_mine:
                self._report.note_skip(Skip(finding.place, _HEADLESS, file=finding.file))
            else:
                agent = _agent_of(finding, options.agent)
                finding = replace(finding, sensitivity="sensitive") if options.private else finding
                item = replace(finding, project=options.project or finding.project, for_agent=agent)
                yield item
                # The later parts of a turn that had to be split are the inside of a paste.
                is_typed = item.speaker == "user" and ", part " not in item.place
                if options.extract and item.kind == "turn" and is_typed:
                    yield from self._facts(item)

    def _facts(self, turn: Item) -> Iterator[Item]:
        for candidate in spot(turn.text):
            # What was open in an old conversation is unlikely to be open still.
            if (
                candidate.tier != "sure"
                or candidate.kind == "task"
                or self._extracted[turn.conversation] >= PROPOSALS_PER_CONVERSATION
            ):
                continue
            self._extracted[turn.conversation] += 1
            yield replace(
                turn,
                text=candidate.text,
                kind=candidate.kind,
                slot=f"{turn.slot} says {candidate.text}",
                speaker=None,
                project=self._options.project if candidate.is_global else turn.project,
                is_extracted=True,
            )

    def _offers(self, items: Iterable[Item]) -> Iterator[tuple[Item, Offer]]:
        """Items with ids stream through. A file's plain lines are compared as a whole."""
        lines: list[Item] = []
        for item in items:
            if lines and (item.series, item.location) != (lines[0].series, lines[0].location):
                yield from zip(lines, offers_of_lines(self._client, lines), strict=True)
                lines = []
            if item.slot is None:
                lines.append(item)
            else:
                yield item, offer_of(item)
        yield from zip(lines, offers_of_lines(self._client, lines), strict=True)

    def _send(self) -> None:
        batch, self._batch, self._batch_chars = self._batch, [], 0
        if not batch:
            return
        offers = [offer for _, offer in batch]
        if self._report.id is None:
            results = self._client.call("import.preview", items=offers)["items"]
            results = list(map(self._unless_repeated, offers, results))
        else:
            settings = {"id": self._report.id, "confirm": self._options.confirm}
            results = self._client.call("import.add", items=offers, **settings)["items"]
        for (item, _), result in zip(batch, results, strict=True):
            self._report.note_result(item, result)

    def _unless_repeated(self, offer: Offer, result: dict[str, Any]) -> dict[str, Any]:
        """A preview stores nothing, so only this side can see that an item came up before."""
        is_history = LAYER_OF[offer["kind"]] == "episode"
        where = (
            (offer["series"], offer["slot"])
            if is_history
            else (offer.get("for_agent"), offer["on_path"])
        )
        identity = hash((offer["digest"], offer.get("project"), where))
        if identity in self._previewed and result["outcome"] in ("added", "replaced"):
            return {**result, "outcome": "known"}
        self._previewed.add(identity)
        return {**result, "held": result["held"] and not self._options.confirm}
