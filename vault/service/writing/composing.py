"""From a draft to the record that it would be: screened, with its evidence and defaults."""

import hashlib
from dataclasses import replace
from typing import Literal

from vault.model.draft import Draft, screen
from vault.model.errors import VaultError
from vault.model.quotes import says_no_more
from vault.model.record import STATE_KINDS, Attachment, Kind, Origin, Record
from vault.model.scope import default_scope
from vault.model.sensitivity import is_sensitive
from vault.model.trust import POLICY_VERSION
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.writing.evidence import find_quoted_turn, was_marked_sensitive
from vault.store.reader import Reader

Remark = Literal["masked", "echo", "rejected_before", "quote_unverified", "quote_as_text"]


def cleaned(caller: Caller, draft: Draft, kind: Kind, text: str) -> tuple[Draft, list[Remark]]:
    is_history = kind not in STATE_KINDS
    own_words = draft if text == draft.text else replace(draft, text=text)
    clean = screen(own_words, mask=is_history or caller.party == "import")
    remarks: list[Remark] = []
    if text != draft.text:
        remarks.append("echo")
    if clean.text != text:
        remarks.append("masked")
    return clean, remarks


def with_evidence(
    visible: Reader, now: int, draft: Draft, kind: Kind, turn: Record | None, remarks: list[Remark]
) -> Draft:
    """Keep the quote only if it is verified, and name sources only by their whole ids."""
    sources = [visible.get(each) for each in draft.derived_from]
    quote, text, sensitivity = draft.quote, draft.text, draft.sensitivity
    if quote is not None and kind in STATE_KINDS:
        turn = turn or find_quoted_turn(visible, quote, now)
        if turn is None:
            quote = None
            remarks.append("quote_unverified")
        else:
            sources.append(turn)
            if was_marked_sensitive(turn):
                sensitivity = "sensitive"
            if not says_no_more(text, quote):
                text = quote
                remarks.append("quote_as_text")
    elif quote is None and not sources:
        return draft
    else:
        quote = None
    return replace(
        draft,
        text=text,
        quote=quote,
        sensitivity=sensitivity,
        derived_from=tuple(dict.fromkeys(each.id for each in sources)),
    )


def compose(
    change: Change, caller: Caller, draft: Draft, kind: Kind, named: Record | None
) -> Record:
    sensitivity = draft.sensitivity or (named.sensitivity if named else "personal")
    owner_decided = caller.is_owner and draft.sensitivity is not None
    if not owner_decided and (is_sensitive(draft.text) or is_sensitive(draft.quote or "")):
        sensitivity = "sensitive"
    if draft.scope is None and named is not None:
        project = named.project
    else:
        scope = draft.scope or default_scope(kind, f"{draft.text} {draft.quote or ''}")
        project = caller.project if scope == "project" else None
    if kind == "scratch" or (sensitivity == "sensitive" and not caller.is_owner):
        project = caller.project
    same_scope = named is not None and named.project == project
    return Record(
        id=new_id(),
        text=draft.text,
        kind=kind,
        origin=_origin(caller, draft),
        source=caller.name,
        created_at=change.now,
        occurred_at=change.now if draft.occurred_at is None else draft.occurred_at,
        policy_version=POLICY_VERSION,
        project=project,
        key=draft.key or (named.key if named and same_scope else None),
        confidence=_confidence(caller, draft),
        sensitivity=sensitivity,
        tags=draft.tags or (named.tags if named else ()),
        speaker=draft.speaker,
        conversation=_conversation(caller, draft, kind),
        expires_at=draft.expires_at,
        quote=draft.quote,
        derived_from=draft.derived_from,
        attachments=tuple(
            Attachment(name, len(content), hashlib.sha256(content).hexdigest())
            for name, content in draft.files
        ),
        for_agent=draft.for_agent or (named.for_agent if named else None),
        isolated=caller.grant.isolated or (named is not None and named.isolated),
        batch=draft.batch,
        details={"audience": "shared"}
        if kind == "turn" and caller.viewer.shared
        else draft.details,
        status="proposed",
    )


def _origin(caller: Caller, draft: Draft) -> Origin:
    if caller.is_owner:
        return "owner"
    if caller.party == "import":
        return "imported"
    if draft.origin in ("owner", "imported"):
        raise VaultError(
            "forbidden", "Only the vault sets that origin. Use inferred, user_stated or tool."
        )
    return "user_stated" if draft.quote else draft.origin


def _confidence(caller: Caller, draft: Draft) -> float:
    if draft.confidence is not None:
        return draft.confidence
    if caller.is_owner or draft.quote or draft.kind == "turn":
        return 1.0
    return 0.8 if draft.origin == "user_stated" or caller.party == "import" else 0.6


def _conversation(caller: Caller, draft: Draft, kind: Kind) -> str | None:
    # Each command of the owner's is a connection of its own, which is no conversation.
    if draft.conversation or (caller.party != "agent" and kind not in ("turn", "scratch")):
        return draft.conversation
    return caller.viewer.conversation
