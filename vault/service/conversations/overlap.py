"""Triage sees a turn before the model does, so the model often saves the same thing after it.

With a quote, the write path refines the extracted record. This is for a write without one.
"""

from vault.model.record import Record
from vault.model.triage.statements import covers, gist
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.service.conversations import table
from vault.service.writing import conflicts
from vault.service.writing.evidence import RECENT

_LATEST_EXTRACTIONS = 40


def give_way(change: Change, saved: Record) -> None:
    """Let an agent's own record take the place of what triage made of the same words."""
    if (
        saved.held
        or saved.is_guess
        or saved.for_agent
        or saved.expires_at
        or len(saved.text) > 1000
    ):
        return
    rows = change.connection.execute(
        "SELECT record FROM extractions WHERE conversation IN (SELECT number FROM conversations "
        "WHERE closed_at IS NULL AND source = ? AND active_at > ? AND proposals > 0) "
        f"ORDER BY conversation DESC LIMIT {_LATEST_EXTRACTIONS}",
        (saved.source, change.now - RECENT),
    ).fetchall()
    for extracted in change.records.by_ids(record_id for (record_id,) in rows) if rows else []:
        if _may_replace(saved, extracted, change.now) and _says_the_same(saved, extracted):
            with change.acting_as(THE_VAULT):
                conflicts.supersede(change, [extracted], saved)
            table.drop_extraction(change, extracted.id)


def _may_replace(saved: Record, extracted: Record, now: int) -> bool:
    """Nobody who could see the extracted record may be left with neither."""
    return (
        extracted.status_at(now) == "proposed"
        and not extracted.hidden
        and extracted.layer != "policy"
        and (extracted.kind == "task") == (saved.kind == "task")
        and saved.project in (None, extracted.project)
        and (saved.sensitivity == "sensitive") <= (extracted.sensitivity == "sensitive")
        and saved.isolated <= extracted.isolated
    )


def _says_the_same(saved: Record, extracted: Record) -> bool:
    return gist(saved.text) == gist(extracted.text) or covers(saved.text, extracted.text)
