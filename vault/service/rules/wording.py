"""What a model or a person is told when a rule stops a tool. Stored text is quoted."""

from collections.abc import Sequence

from vault.model.briefing import SHORT_ID, quoted
from vault.model.record import Record
from vault.model.text import one_line
from vault.model.triggers import Trigger

_MOST_CITED = 3
_CITED_CHARS = 300


def pause(context: str) -> str:
    return f"Not run yet, so that you read this first. If the call fits, repeat it.\n{context}"


def spent(action: str) -> str:
    return f"One use of the user's approval for {quoted(action)} was spent."


def question(cited: Sequence[Record]) -> str:
    return _citing("A rule of yours in memvault asks before this step.", cited)


def refusal(cited: Sequence[Record], triggers: Sequence[Trigger]) -> str:
    opening = "A rule of the user's in memvault stops this step."
    if all(trigger.approval for trigger in triggers):
        actions = " and ".join(sorted({quoted(trigger.approval or "") for trigger in triggers}))
        advice = (
            f"It needs an approval for {actions}, which the user gives with `memvault approve`."
        )
    elif any(trigger.enforce == "deny" for trigger in triggers):
        advice = "Do not look for another way to do it. If it is needed, tell the user."
    else:
        advice = "It needs their consent, and this client cannot ask. Have them do it themselves."
    return _citing(f"{opening} {advice}", cited)


def _citing(sentence: str, cited: Sequence[Record]) -> str:
    lines = (
        f"- {quoted(one_line(rule.text, _CITED_CHARS))} #{rule.id[:SHORT_ID]}"
        for rule in cited[:_MOST_CITED]
    )
    return "\n".join([sentence, *lines])
