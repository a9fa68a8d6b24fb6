"""What a prompt makes relevant.

Nobody asked for this search, and its results stay in the model's context. So the gate is
stricter than that of `context`: one common word is not enough, nor is an echo of the prompt.
"""

import re
from collections.abc import Collection

from vault.model.briefing import Briefing, compile_briefing
from vault.model.record import KINDS_OF, Record
from vault.model.scope import Viewer
from vault.recall.index import Hit
from vault.recall.terms import terms_of
from vault.service.reading import context
from vault.service.reading.search import Query, search
from vault.service.vault import Vault

# Rules and scratch are in the briefing whatever the prompt.
_KINDS = frozenset(KINDS_OF["profile"] + KINDS_OF["project"] + KINDS_OF["episode"])
_CANDIDATES = 20
_MOST_SHOWN = 5
_TEXT_CHARS = 1000
_END_CHARS = 300

_ONE_QUESTION = re.compile(r"[^.!?\n]*\?")
# Cosines under the default model: enough alone, and enough beside the prompt's own words.
_CLOSE, _RELATED = 0.38, 0.25
_ACKNOWLEDGEMENTS = frozenset(
    term.stem
    for term in terms_of(
        "yes yeah yep ok okay sure fine good great nice perfect thanks thank hello hi hey bye "
        "go ahead continue proceed carry next now try works looks sounds let's"
    )
)


def recall_for_prompt(
    vault: Vault, viewer: Viewer, prompt: str, known: Collection[str], budget: int
) -> Briefing | None:
    """None if nothing is relevant that the conversation does not have already."""
    prompt = _without_paste(prompt.strip())
    asked = _topic(prompt)
    if not asked:
        return None
    entries = [
        context.entry_for(record, hit)
        for record, hit in search(
            vault, viewer, Query(text=prompt, limit=_CANDIDATES, kinds=_KINDS)
        )
        if record.id not in known and not record.is_guess and _helps(record, hit, asked)
    ]
    briefing = compile_briefing(
        required=[], first=[], queues=[entries[:_MOST_SHOWN]], others=[], total=0,
        total_is_floor=False, budget=budget, now=vault.now(),
    )  # fmt: skip
    return briefing if briefing.shown else None


def _without_paste(prompt: str) -> str:
    """A paste would drown the question, which stands on the line before it or after it."""
    if len(prompt) <= 2 * _END_CHARS:
        return prompt
    first, last = prompt[:_END_CHARS], prompt[-_END_CHARS:]
    return "\n".join((first.partition("\n")[0], last.rpartition("\n")[2]))


def _helps(record: Record, hit: Hit, asked: set[str]) -> bool:
    said = _topic(record.text[slice(*hit.passage)] if hit.passage else record.text[:_TEXT_CHARS])
    if record.layer == "episode" and (said <= asked or _ONE_QUESTION.fullmatch(record.text)):
        return False
    shared = len(said & asked)
    has_its_words = shared >= 2 or shared == len(asked)
    if hit.similarity is None:
        return has_its_words
    return hit.similarity >= (_RELATED if has_its_words else _CLOSE)


def _topic(text: str) -> set[str]:
    return {term.stem for term in terms_of(text) if term.is_content} - _ACKNOWLEDGEMENTS
