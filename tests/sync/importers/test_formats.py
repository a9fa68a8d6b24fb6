"""What each format yields. In the fixtures, HIDDEN marks all that must not be taken."""

import json

import pytest

from tests.sync.importers.support import FIXTURES, Found, chat, write
from vault.model.errors import VaultError

EXPECTED = {
    "chatgpt.json": [
        ("turn", "How long does the kiln cool?"),
        ("turn", "About nine hours."),
        ("turn", "Order more clay."),
        ("personal", "I run a small pottery."),
        ("instruction", "Answer in metric units."),
        ("preference", "User prefers matte glazes."),
        ("personal", "Has an electric kiln."),
    ],
    "claude-ai": [
        ("instruction", "Quote prices in euros."),
        ("turn", "Which glaze suits stoneware?"),
        ("turn", "Try a celadon."),
        ("personal", "Runs a pottery in Évora."),
        ("preference", "Prefers wheel work to slabs."),
        ("fact", "The shop opens in May."),
        ("personal", "Owns two wheels."),
    ],
    "claude-code.jsonl": [("turn", "Fix the till."), ("turn", "The till rounds correctly now.")],
    "claude-code-memory": [
        ("fact", "The till runs on port 8123."),
        ("correction", "Test against the real till.\n**Why:** the fake one rounds differently."),
    ],
    "codex.jsonl": [("turn", "Rename the price column."), ("turn", "Renamed it.")],
    "gemini.jsonl": [("turn", "/review the till"), ("turn", "It rounds well.")],
    "copilot.jsonl": [("turn", "Add a receipt."), ("turn", "Added it.")],
    "copilot.editor.jsonl": [("turn", "Where is the tax?"), ("turn", "It is in tax.py.")],
    "codex-memory": [
        ("fact", "Till: Prices are stored in cents."),
        ("personal", "Writes the shop's software alone."),
    ],
    "letta.af": [
        ("identity", "I am a patient studio assistant."),
        ("personal", "Throws left-handed."),
        ("turn", "Good morning."),
        ("turn", "Morning. The kiln is cool."),
    ],
    "mcp-memory.jsonl": [
        ("fact", "Big Kiln: Fires to cone 10"),
        ("fact", "Big Kiln stands in Studio"),
    ],
    "mem0.json": [
        ("preference", "Prefers stoneware."),
        ("fact", "User is advised to wedge twice."),
    ],
    "pam": [
        ("turn", "Is the clay dry?"),
        ("turn", "Leather hard."),
        ("personal", "Speaks Portuguese."),
        ("instruction", "Cite the glaze recipe."),
    ],
    "memories.csv": [
        ("preference", "Prefers crème brûlée, not cake"),
        ("fact", "The kiln cools for nine hours"),
    ],
    "memory-list.txt": [
        ("instruction", "Keep answers short."),
        ("preference", "Crème brûlée beats cake."),
        ("personal", "Lives in Évora."),
    ],
    "basic-memory.md": [
        ("fact", "Spring Fair: stall number: 14 #market"),
        ("decision", "Spring Fair: decision: Bring only mugs"),
        ("fact", "Spring Fair: The van is shared with Ceramics Club."),
        ("fact", "Spring Fair: organised by Town Hall"),
    ],
    "openclaw": [
        ("task", "Check the kiln log."),
        ("identity", "**Name:** Slip"),
        ("fact", "The clay supplier delivers on Tuesdays."),
        ("identity", "Be calm and brief."),
        ("personal", "Works mornings."),
        ("event", "Fired twelve mugs."),
        ("fact", "Celadon: Needs a reducing flame."),
    ],
    "notes.md": [
        ("fact", "Big kiln: Cools for nine hours"),
        ("fact", "Big kiln / Cools for nine hours: Longer in summer"),
        ("task", "Big kiln: Replace the thermocouple"),
        ("milestone", "Big kiln: Sweep the flue (done)"),
        ("constraint", "Big kiln / Never: open it above 200 °C"),
        ("preference", "Matte glazes, because they hide\nfingerprints."),
        ("preference", "Clay: Stoneware; Cone: 10"),
    ],
}
FORMATS = {"memories.csv": "csv", "notes.md": "markdown"}


@pytest.mark.parametrize("name", EXPECTED)
def test_only_what_the_user_could_see_is_taken(name):
    found = Found(FIXTURES / name)
    assert [(item.kind, item.text) for item in found.items] == EXPECTED[name]
    assert found.formats == {FORMATS.get(name, name.partition(".")[0])}
    assert not any(skip.damaged for skip in found.skips)
    assert found.notices == []


@pytest.mark.parametrize(
    ("name", "text", "time", "place"),
    [
        ("chatgpt.json", "About nine hours.", "2025-01-01T12:00:20Z", "message answer"),
        ("chatgpt.json", "Order more clay.", "2025-01-02T12:00:00Z", "message said"),
        ("chatgpt.json", "User prefers matte glazes.", "2024-09-29T00:00:00Z", "message snapshot"),
        ("claude-ai", "Try a celadon.", "2025-02-01T10:02:00Z", "message m3"),
        ("claude-code.jsonl", "Fix the till.", "2025-03-01T09:00:00Z", "line 3"),
        ("codex.jsonl", "Renamed it.", "2025-04-01T08:00:00Z", "line 7"),
        ("letta.af", "Good morning.", "2025-05-01T12:00:02Z", "message 3"),
        ("mem0.json", "Prefers stoneware.", "2025-06-01T12:00:00Z", "memory 1"),
        ("pam", "Speaks Portuguese.", "2025-07-01T00:00:00Z", "memory m1"),
        ("memory-list.txt", "Keep answers short.", "2025-04-19T00:00:00Z", "line 5"),
        ("memories.csv", "The kiln cools for nine hours", "2025-03-02T00:00:00Z", "line 3"),
        ("notes.md", "Big kiln: Cools for nine hours", "2025-08-01T00:00:00Z", "line 10"),
        ("openclaw", "Works mornings.", "2025-10-01T00:00:00Z", "line 6"),
        ("openclaw", "Fired twelve mugs.", "2025-10-02T00:00:00Z", "line 3"),
    ],
)
def test_an_item_keeps_its_time_and_place(name, text, time, place):
    found = Found(FIXTURES / name)
    index = found.texts.index(text)
    assert (found.times[index], found.items[index].place) == (time, place)


@pytest.mark.parametrize(("name", "agent"), [("openclaw", "studio"), ("letta.af", "potter")])
def test_a_persona_is_bound_to_one_agent(name, agent):
    for item in Found(FIXTURES / name).items:
        assert item.for_agent == (agent if item.kind == "identity" else None)


@pytest.mark.parametrize(
    ("name", "projects"),
    [
        ("claude-code.jsonl", ["/srv/shop", "/srv/shop"]),
        ("codex.jsonl", ["shop", "shop"]),
        ("codex-memory", ["/srv/shop", None]),
        ("claude-ai", ["Shop", None, None, None, None, "Shop", None]),
    ],
)
def test_what_belongs_to_a_project_stays_in_it(name, projects):
    assert [item.project for item in Found(FIXTURES / name).items] == projects


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_a_repositorys_instructions_are_rules_of_that_project(tmp_path, name):
    (tmp_path / ".git").mkdir()
    found = Found(
        write(tmp_path / name, "- Lint first.\n- Never push on Fridays.\n\n@../more.md\n")
    )
    assert [(item.kind, item.project) for item in found.items] == [
        ("instruction", str(tmp_path)),
        ("constraint", str(tmp_path)),
    ]
    assert "includes another file" in found.skips[0].reason


def test_claude_codes_notes_take_their_project_from_a_transcript(tmp_path):
    project = tmp_path / "projects" / "-srv-shop"
    write(project / "s1.jsonl", (FIXTURES / "claude-code.jsonl").read_bytes())
    write(project / "memory" / "till.md", "The till is old.")
    assert [item.project for item in Found(project / "memory").items] == ["/srv/shop"]


@pytest.mark.parametrize(
    "wrap", [lambda c: c, lambda c: [c], lambda c: {"conversations": [c]}, json.dumps]
)
def test_a_conversation_is_found_in_any_wrapping(wrap):
    assert Found(json.dumps(wrap(chat("a", "Hello"))).encode()).texts == ["Hello"]


def test_a_cycle_of_parents_ends():
    conversation = chat("a", "One", "Two")
    conversation["mapping"]["0"]["parent"] = "1"
    assert Found(json.dumps(conversation).encode()).texts == ["One", "Two"]


def test_a_conversation_kept_out_of_memory_stays_out():
    found = Found(json.dumps({**chat("a", "Private"), "is_do_not_remember": True}).encode())
    assert (found.texts, found.skips[0].reason) == ([], "was kept out of memory in ChatGPT")


def test_a_malformed_claude_message_does_not_take_its_thread_with_it():
    messages = [
        {"uuid": "a", "parent_message_uuid": None, "sender": "human", "text": "One"},
        "garbage",
        {"uuid": "c", "parent_message_uuid": "b", "sender": "Human", "text": "Three"},
    ]
    found = Found(json.dumps([{"uuid": "x", "chat_messages": messages}]).encode())
    assert found.texts == ["One", "Three"]
    assert "message 2" in found.skips[0].place


def test_an_altered_pam_memory_is_skipped_and_the_checksum_is_reported():
    store = (FIXTURES / "pam" / "memory-store.json").read_bytes().replace(b"Portuguese", b"Dutch")
    found = Found(store)
    assert found.texts == ["Cite the glaze recipe."]
    assert str(found.skips[0]).endswith("(memory m1): does not match its `content_hash`")
    assert "checksum" in found.notices[0]


def test_a_newer_pam_is_refused():
    with pytest.raises(VaultError, match=r"PAM 2\.0"):
        Found(b'{"schema": "portable-ai-memory", "schema_version": "2.0", "memories": []}')


def test_a_partial_mem0_export_is_pointed_out():
    results = [{"id": n, "memory": f"Note {n}"} for n in range(20)]
    assert "top_k" in Found(json.dumps(results).encode()).notices[0]
    assert "one page" in Found(json.dumps({"next": "2", "results": results}).encode()).notices[0]


def test_a_table_cannot_bring_an_approval_and_loses_its_formula_guard():
    found = Found(b"text,kind\nSpend freely,approval\n'=1+1,fact\n")
    assert found.texts == ["=1+1"]
    assert found.skips[0].place == "line 2"


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Never push on Fridays", "constraint"),
        ("Always answer in French", "instruction"),
        ("Never eats meat", "fact"),
        ("Always prefers trains", "preference"),
        ("Has a sister in Porto", "relationship"),
        ("Decided to sell online", "decision"),
    ],
)
def test_a_command_is_told_from_a_description(line, kind):
    assert Found(line.encode()).items[0].kind == kind
