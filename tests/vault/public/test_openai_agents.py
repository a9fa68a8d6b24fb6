import asyncio
import random

import pytest
from agents import SessionSettings, SQLiteSession

from memvault.openai_agents import MemvaultSession

ITEMS = [
    {"role": "user", "content": "Hello"},
    {"role": "user", "content": "My key is sk-proj-" + "Ab3dEf6h" * 6},
    {"role": "assistant", "content": [{"type": "output_text", "text": "\0 🧭 \ud83e\r\n"}]},
    {"type": "function_call", "call_id": "c1", "name": "add", "arguments": '{"a": 1e400}'},
    {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "x" * 70_000},
]


@pytest.mark.parametrize(("seed", "limit"), [(0, None), (1, None), (2, 3)])
async def test_the_session_agrees_with_the_reference(shared_vault, tmp_path, seed, limit):
    chance, client = random.Random(seed), shared_vault.agent("scout", f"p{seed}")
    options = {"session_settings": SessionSettings(limit=limit)}
    pairs = [
        (MemvaultSession(client, name, **options), SQLiteSession(name, tmp_path / "db", **options))
        for name in ("one", "one/two")
    ]
    for _ in range(200):
        calls = [
            ("add_items", chance.choices(ITEMS, k=chance.randint(0, 4))),
            ("get_items", chance.choice([None, None, -1, 0, 1, 5, 5000])),
            ("pop_item",),
            ("clear_session",),
        ]
        method, *arguments = chance.choices(calls, [8, 8, 6, 1])[0]
        ours, reference = (getattr(session, method) for session in chance.choice(pairs))
        assert await ours(*arguments) == await reference(*arguments)
    for _, reference in pairs:
        reference.close()


async def test_a_long_session_keeps_its_order_and_no_item_is_popped_twice(shared_vault):
    sessions = [MemvaultSession(shared_vault.agent(), "long") for _ in range(3)]
    items = [{"role": "user", "content": str(number)} for number in range(1200)]
    await sessions[0].add_items(items)

    popped = await asyncio.gather(*(session.pop_item() for session in sessions * 4))

    assert sorted(int(item["content"]) for item in popped) == list(range(1188, 1200))
    assert await sessions[1].get_items() == items[:1188]
