"""Words for scenarios."""

import json
import time
from datetime import UTC, datetime, timedelta

from vault.model.errors import VaultError


def user_says(agent, text, **fields):
    """Store a user's turn, as a hook would."""
    return agent.remember(text, kind="turn", speaker="user", **fields)["id"]


def recalled(client, query, **options):
    return [item["text"] for item in client.recall(query, **options)]


def facts_recalled(client, query, **options):
    return [item["text"] for item in client.recall(query, **options) if item["layer"] != "episode"]


def briefed(client, query=None, **options):
    """Each text in the briefing, with its role."""
    return {item["text"]: item["role"] for item in client.context(query, **options)["items"]}


def everything_told(agent, word, ids=()):
    """All that an agent can learn about `word` and `ids` by any way of reading, as one string."""
    asks = [
        ("recall", {"query": word, "limit": 100}),
        ("recall", {"query": word, "history": True}),
        ("recall", {"query": word, "as_of": moment()}),
        ("context", {}),
        ("context", {"query": word, "budget": 20_000}),
        ("context", {"action": word}),
        ("state.export", {}),
        *(("get", {"id": each}) for each in ids),
    ]
    answers = []
    for method, params in asks:
        try:
            answers.append(agent.call(method, **params))
        except VaultError as error:
            assert error.code in ("not_found", "forbidden", "paused"), error
    return json.dumps(answers, ensure_ascii=False)


def moment(**offset):
    """Now, or an offset from now, strictly between the writes before and after the call."""
    time.sleep(0.002)
    stamp = (datetime.now(UTC) + timedelta(**offset)).isoformat()
    time.sleep(0.002)
    return stamp
