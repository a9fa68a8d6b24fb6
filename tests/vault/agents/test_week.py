"""A week across three clients, through the commands that `connect` wrote into their files.

No conversation is closed, the clock is not moved, and the owner never opens the inbox.
"""

import json

from tests.vault.agents.support import RawBridge, Session

HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}


def test_what_one_client_hears_the_others_know_change_and_forget(vault, tmp_path):
    shop, garden = tmp_path / "shop", tmp_path / "garden"
    for client in HOOK_FILES:
        vault.cli("connect", client, "--yes")

    def conversation(client, folder=shop):
        hooks = json.loads((vault.user_home / HOOK_FILES[client]).read_text())["hooks"]
        talk = Session(vault, client, folder)
        talk.command = ["sh", "-c", hooks["SessionStart"][0]["hooks"][0]["command"]]
        return talk

    def briefings(folder=shop):
        return [conversation(client, folder).start() for client in HOOK_FILES]

    def assert_the_other_project_hears_nothing_of_the_task():
        elsewhere = conversation("gemini", garden)
        assert "invoices" not in elsewhere.start() + elsewhere.prompt("Which table to migrate?")

    # Monday, in Claude Code. The model calls no tool.
    monday = conversation("claude-code")
    monday.start()
    monday.prompt("I prefer meetings in the afternoon.")
    monday.reply("Noted: you prefer meetings in the afternoon.")
    monday.prompt("We still need to migrate the invoices table.")
    monday.reply("I will pick that up later.")

    # Tuesday: the preference is known everywhere, and the task in its project.
    for briefing in briefings():
        true_now, _, unfinished = briefing.partition("## Unfinished")
        assert "meetings in the afternoon" in true_now and "invoices table" in unfinished
    assert all("meetings in the afternoon" in briefing for briefing in briefings(garden))
    assert_the_other_project_hears_nothing_of_the_task()

    # Wednesday, in Codex: the preference changes.
    conversation("codex").prompt("Actually, I prefer meetings in the morning now.")
    for briefing in briefings():
        assert "in the morning" in briefing and "afternoon" not in briefing

    # Thursday, in Gemini CLI: its model finishes the task.
    with RawBridge(vault, "gemini", cwd=shop) as model:
        (task,) = model.call("recall", query="invoices", kinds=["task"])["items"]
        model.call("update", id=task["id"], status="completed")
    assert all("## Unfinished" not in briefing for briefing in briefings())
    assert vault.owner.get(task["id"])["status"] == "completed"

    # Friday, in Codex: the user takes both back, and its model passes that on.
    with RawBridge(vault, "codex", cwd=shop) as model:
        (preference,) = model.call("recall", query="meetings", kinds=["preference"])["items"]
        for record, request in (
            (preference, "Forget what I said about meetings."),
            (task, "Forget about the invoices table."),
        ):
            conversation("codex").prompt(request)
            outcome = model.call("forget", id=record["id"], quote=request)["outcome"]
            assert outcome in ("hidden", "erased")

    # The weekend: both stay forgotten, also once Monday's conversation ends and after a restart.
    monday.send("end")
    vault.restart()
    for client in HOOK_FILES:
        talk = conversation(client)
        told = talk.start() + talk.prompt("Morning or afternoon? Which table did we migrate?")
        assert "meetings" not in told and "invoices" not in told
    with RawBridge(vault, "claude-code", cwd=shop) as model:
        assert model.call("recall", query="meetings invoices", history=True)["items"] == []
    assert_the_other_project_hears_nothing_of_the_task()
