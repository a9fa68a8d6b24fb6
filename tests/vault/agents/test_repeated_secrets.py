"""A reply that repeats a prompt's secret is stored without it, whatever happens in between."""

import pytest

from tests.support.pages import decrypted_pages
from tests.support.vaults import PASSPHRASE, refusal
from tests.vault.agents.support import Session

PASSWORD, CODE = "Kiln" + "Door88", "55" + "0193"
PROMPT = f"log me in, the password is {PASSWORD} <private>gate {CODE}</private>"
REPLY = f"I typed {PASSWORD} and then {CODE}, and we are in."


def replies(vault):
    return [turn["text"] for turn in vault.records(kind="turn") if turn["speaker"] != "user"]


def test_after_a_restart_and_in_a_later_reply(vault, tmp_path):
    vault.add_agent("codex")
    talk = Session(vault, "codex", tmp_path / "work")
    talk.prompt(PROMPT)
    vault.restart()
    vault.owner = vault.as_owner()
    talk.prompt("and now?")
    talk.reply(REPLY)
    assert replies(vault) == ["I typed … and then …, and we are in."]
    assert PASSWORD.encode() not in decrypted_pages(vault)


@pytest.mark.parametrize(("off", "on"), [("pause", "resume"), ("lock", "unlock")])
def test_a_reply_to_a_secret_that_the_vault_never_saw_is_left_out(blank_vault, tmp_path, off, on):
    blank_vault.add_agent("codex")
    secret, plain = (Session(blank_vault, "codex", tmp_path / "work") for _ in range(2))
    blank_vault.owner.call(off)
    secret.prompt(PROMPT)
    plain.prompt("what time is it")
    blank_vault.owner.call(on, passphrase=PASSPHRASE)
    secret.reply(REPLY)
    plain.reply("Noon.")
    assert replies(blank_vault) == ["Noon."]


def test_a_programs_turns_and_events_get_the_same_care(blank_vault):
    agent = blank_vault.agent()
    agent.remember(PROMPT, kind="turn", speaker="user")
    for kind in ("turn", "event"):
        saved = agent.remember(REPLY, kind=kind, speaker="assistant")
        assert agent.get(saved["id"])["text"] == "I typed … and then …, and we are in."


def test_private_names_and_uncommon_words_stay_out_of_later_replies(blank_vault):
    agent = blank_vault.agent()
    for speaker, text in (
        ("user", "book it <private>my sister Ines has the door word, marmalade</private>"),
        ("user", "and the train?"),
        ("assistant", "Tell Ines the word is marmalade. The train door shuts at six."),
    ):
        agent.remember(text, kind="turn", speaker=speaker)
    assert replies(blank_vault) == ["Tell … the word is …. The train door shuts at six."]


def test_only_the_owner_can_insist_that_a_text_is_no_secret(blank_vault):
    text = f"The demo's password is {PASSWORD}"
    assert "--not-secret" in refusal(blank_vault.owner.remember, text).message
    agent = blank_vault.agent()
    assert refusal(agent.call, "remember", text=text, not_secret=True).code == "forbidden"
    saved = blank_vault.cli("remember", text, "--not-secret")
    assert agent.get(saved["id"])["text"] == text
    assert refusal(agent.update, saved["id"], text=f"{text}9").code == "secret_detected"
