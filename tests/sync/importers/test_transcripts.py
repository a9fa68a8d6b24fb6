"""Coding agents' transcripts give what the person typed and saw. HIDDEN marks all else."""

import json

import pytest

from sync.importers import run
from sync.importers.reading.walk import zstd
from tests.sync.importers.support import FIXTURES, Found, chat, write
from tests.vault.agents.support import Session
from vault.model.errors import VaultError
from vault.model.temporary import NOTICE


def jsonl(*records):
    return "\n".join(map(json.dumps, records))


def said(number, text, speaker="user", session="s1", **fields):
    time = f"2025-03-01T09:00:{number:02}Z"
    record = {"type": speaker, "uuid": f"u{number}", "sessionId": session, "timestamp": time}
    return record | {"message": {"content": text}} | fields


def attached(number, **attachment):
    return said(number, "", "attachment", attachment=attachment)


def codex(role, text, **fields):
    payload = {"type": "message", "role": role, "content": [{"text": text}]} | fields
    return {"type": "response_item", "payload": payload}


def test_claude_codes_queued_prompts_are_taken_and_its_own_are_not(tmp_path):
    transcript = jsonl(
        said(1, "Fix the till.", origin={"kind": "human"}),
        attached(2, type="queued_command", prompt="And the scales.", commandMode="prompt"),
        attached(3, type="queued_command", prompt=[{"type": "text", "text": "Gently."}]),
        attached(4, type="queued_command", prompt="HIDDEN", origin={"kind": "peer"}),
        attached(5, type="queued_command", prompt="HIDDEN", commandMode="task-notification"),
        said(6, "HIDDEN", scheduledFireId="a"),
    )
    write(tmp_path / "s1.jsonl", transcript)
    write(tmp_path / "s1/custom-title.json", {"customTitle": "HIDDEN"})
    found = Found(tmp_path)
    assert (found.texts, found.skips) == (["Fix the till.", "And the scales.", "Gently."], [])


def test_codexs_injected_messages_are_left_out_of_a_packed_rollout(tmp_path):
    kinds = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": ["goals.next"]}}
    rollout = jsonl(
        codex("user", '<codex_internal_context source="goal">HIDDEN</codex_internal_context>'),
        codex("user", "<user_action>\nHIDDEN\n</user_action>"),
        codex("user", "HIDDEN", **kinds),
        codex("user", "Rename it."),
    )
    path = write(tmp_path / "rollout.jsonl.zst", zstd.compress(rollout.encode()))
    assert Found(path).texts == Found(tmp_path).texts == ["Rename it."]


@pytest.mark.parametrize(
    ("packed", "cause"),
    [(zstd.compress(b" " * 9_000_000), "500 times"), (zstd.compress(b"{}")[:-2], "damaged")],
    ids=["dense", "cut"],
)
def test_a_bad_zstandard_file_is_refused(packed, cause):
    with pytest.raises(VaultError, match=cause):
        Found(packed)


def test_gemini_and_copilot_find_their_projects_and_open_nothing_else(tmp_path):
    write(tmp_path / ".gemini/tmp/a/chats/session-1.jsonl", (FIXTURES / "gemini.jsonl").read_text())
    write(tmp_path / ".gemini/tmp/a/.project_root", "/srv/shop")
    storage = tmp_path / "workspaceStorage/1f"
    write(storage / "chatSessions/a.jsonl", (FIXTURES / "copilot.editor.jsonl").read_text())
    write(storage / "workspace.json", {"folder": "file:///srv/my%20shop"})
    session = tmp_path / ".copilot/session-state/c1"
    write(session / "events.jsonl", (FIXTURES / "copilot.jsonl").read_text())
    for other in (".gemini/tmp/a/logs.json", ".gemini/google_accounts.json", session / "plan.md"):
        write(tmp_path / other, "- HIDDEN")
    found = Found(tmp_path)
    assert {(item.product, item.project) for item in found.items} == {
        ("gemini", "/srv/shop"),
        ("copilot", "/srv/till"),
        ("copilot", "/srv/my shop"),
    }
    assert found.skips == [] and "HIDDEN" not in found.texts


def test_their_older_files_of_one_object_are_read():
    messages = [{"id": "1", "type": "user", "content": "Hi"}, {"type": "info", "content": "HIDDEN"}]
    gemini = {"sessionId": "a", "projectHash": "b", "messages": messages}
    requests = [{"message": {"text": f"Hi {n}"}, "response": []} for n in range(7)]
    assert Found(json.dumps(gemini).encode()).texts == ["Hi"]
    assert len(Found(json.dumps({"sessionId": "a", "requests": requests}).encode()).texts) == 7


def test_a_headless_gemini_run_is_known_by_where_its_briefing_stands():
    context = "<hook_context>HIDDEN</hook_context>"
    prompts = [{"type": "user", "content": text} for text in (f"{context}A", f"B{context}")]
    found = Found(jsonl({"sessionId": "a", "projectHash": "b"}, *prompts).encode())
    assert [(item.text, item.is_headless) for item in found.items] == [("A", True), ("B", False)]


def test_private_text_stays_out_of_a_prompt_and_its_reply():
    conversation = chat("a", "Open it. <private>code 7781</private>", "I tried 7781.")
    assert Found(json.dumps(conversation).encode()).texts == ["Open it.", "I tried …."]


@pytest.mark.parametrize(
    "records",
    [
        [attached(1, type="hook_additional_context", content=[NOTICE]), said(2, "HIDDEN")],
        [said(1, "HIDDEN"), said(2, "memvault off")],
        [codex("developer", NOTICE), codex("user", "HIDDEN")],
        [
            {"sessionId": "a", "projectHash": "b"},
            {"type": "user", "content": f"<hook_context>{NOTICE}</hook_context>HIDDEN"},
        ],
        [
            {"type": "user.message", "data": {"content": text}}
            for text in ("memvault off", "HIDDEN")
        ],
    ],
)
def test_a_temporary_conversation_stays_out(records):
    found = Found(jsonl(*records).encode())
    assert (found.texts, found.skips[0].reason) == ([], "is a temporary conversation")


def test_captured_branched_and_headless_turns_do_not_come_in(shared_vault, tmp_path):
    shared_vault.add_agent("claude-code")
    session = Session(shared_vault, "claude-code", tmp_path)
    session.prompt("Open it. <private>code 7781</private>")
    session.reply("I tried 7781.")
    first = [
        said(1, "From before.", session=session.id),
        said(2, "Open it. <private>code 7781</private>", session=session.id),
        said(3, "I tried 7781.", "assistant", session=session.id),
    ]
    copies = [turn | {"sessionId": "b", "forkedFrom": {"sessionId": session.id}} for turn in first]
    write(tmp_path / "in/a.jsonl", jsonl(*first))
    write(tmp_path / "in/b.jsonl", jsonl(*copies, said(4, "Another way.", session="b")))
    write(tmp_path / "in/c.jsonl", jsonl(said(5, "Scripted.", session="c", promptSource="sdk")))

    def take():
        foretold = run.preview(shared_vault.owner, [tmp_path / "in"], run.Options()).added
        assert run.run(shared_vault.owner, [tmp_path / "in"], run.Options()).added == foretold
        return sorted(turn["text"] for turn in shared_vault.records(kind="turn"))

    once = ["Another way.", "From before.", "I tried ….", "Open it."]
    assert take() == once
    shared_vault.owner.call("config.set", name="headless_is_mine", value=True)
    assert take() == [*once, "Scripted."]
