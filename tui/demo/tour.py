"""The demo without a terminal: each step calls the vault, and shows what it answered."""

from collections.abc import Iterator
from typing import NamedTuple

from tui.demo.stage import Stage
from tui.demo.story import SHOP, TRIP
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.records import ERASE, LIST


class Step(NamedTuple):
    title: str
    command: str
    """How to do the same in a vault of your own."""
    lines: list[str]


def take_tour(stage: Stage) -> Iterator[Step]:
    for step in (_briefing, _history, _scope, _inbox, _approval, _forgetting):
        yield step(stage)


def _briefing(stage: Stage) -> Step:
    text = stage.agent("codex", SHOP).context()["text"]
    title = "A new conversation is told what is true, what is unfinished and what is allowed"
    return Step(title, f"memvault context --project {SHOP}", text.splitlines())


def _history(stage: Stage) -> Step:
    codex = stage.agent("codex", SHOP)
    question = "where are orders stored"
    today = codex.recall(question, kinds=["fact"], limit=1)
    earlier = codex.recall(question, kinds=["fact"], limit=1, as_of="21d")
    return Step(
        "What one agent learns, the next one knows, and the old value becomes history",
        f'memvault recall "{question}"',
        [
            *(f"Today: {each['text']} (from {each['source']})" for each in today),
            *(f"Three weeks ago: {each['text']} (from {each['source']})" for each in earlier),
        ],
    )


def _scope(stage: Stage) -> Step:
    lines = []
    for name, project in (("concierge", TRIP), ("deal-finder", TRIP), ("deal-finder", SHOP)):
        try:
            found = stage.agent(name, project).recall("sister", kinds=["relationship"], limit=1)
            answer = found[0]["text"] if found else "nothing"
        except VaultError as refusal:
            answer = f"refused. {refusal.message}"
        lines.append(f'{name} asks for "sister" in {project}: {answer}')
    return Step("Each agent sees only what you granted it", "memvault agent list", lines)


def _inbox(stage: Stage) -> Step:
    held = stage.owner().call(LIST, inbox=True, held=True)["items"]
    return Step(
        "Rules, sensitive matters and changes to what you confirmed wait for you",
        "memvault list --status proposed",
        [f"{each['source']} proposes ({each['kind']}): {each['text']}" for each in held],
    )


def _approval(stage: Stage) -> Step:
    concierge = stage.agent("concierge", TRIP)
    lines = []
    for what, amount in (("a guesthouse", "595.00"), ("an upgrade", "180.00")):
        answer = concierge.authorize("book_travel", what, amount, "EUR")
        verdict = "allowed" if answer["allowed"] else "refused"
        lines.append(f"{amount} EUR for {what}: {verdict}, {answer['remaining']} EUR left")
    command = f"memvault approve book_travel --project {TRIP} --expires 30d"
    return Step("An approval has a limit", f"{command} --limit 900 --currency EUR", lines)


def _forgetting(stage: Stage) -> Step:
    owner, words = stage.owner(), "small commits"
    target = owner.call(LIST, query=words, kind="preference")["items"][0]
    receipt = owner.call(ERASE, ids=[target["id"]])
    left = sum(words in each["text"] for each in owner.call(LIST)["items"])
    return Step(
        "Forgetting takes the sources too, and says what it cannot reach",
        "memvault forget ID",
        [
            f"Forget: {target['text']}",
            f"Erased {count_of(receipt['count'], 'record')}; {left} still mention it.",
            *(f"Out of reach: {line}" for line in receipt["out_of_reach"]),
        ],
    )
