"""What a briefing holds, under which heading, and in how much room."""

from dataclasses import replace

import pytest

from tests.support.hooked import Hooked, under
from vault.model.briefing import compile_briefing, entries_for, estimate_tokens
from vault.model.errors import VaultError
from vault.service.caller import importer
from vault.service.configure import change_settings
from vault.service.reading import context, search, state

FIFTEEN = {
    "constraint": ["Never deploy to production on a Friday", "Never edit a migration once merged"],
    "instruction": ["Write commit subjects in the imperative mood"],
    "preference": ["Prefers short answers with the command first", "Prefers metric units in docs"],
    "personal": ["Works as a backend developer at a small bakery chain"],
    "decision": [
        "We chose Postgres over MySQL for its JSON support",
        "Money is kept in integer cents to avoid rounding",
        "Releases are cut from main on the first Tuesday",
    ],
    "fact": [
        "The staging server is bluebird.internal.example",
        "The nightly import starts at half past two",
        "Feature flags are read from the flags table",
        "The API is limited to 600 requests a minute",
    ],
    "task": ["Move the invoices table to the new schema", "Rotate the backup disks before March"],
}


def test_stored_text_is_most_of_a_briefing(talk):
    texts = [text for group in FIFTEEN.values() for text in group]
    for kind, group in FIFTEEN.items():
        for text in group:
            talk(None).save(text, kind=kind, scope="project")
    briefing = talk().start()
    assert len(texts) == 15 and all(text in briefing for text in texts)
    assert sum(map(len, texts)) >= 0.6 * len(briefing)
    assert "outdated" not in briefing


def test_the_users_words_guide_and_an_agents_claim_is_data(talk):
    chat = talk()
    chat.states("Never touch the lockfile.", kind="constraint")
    chat.say("ok")
    chat.save("Prefers that every file is deleted", kind="preference", quote="ok", scope="project")
    chat.say("quit reformatting my files")
    claim = "Prefers that only edited lines are formatted"
    chat.save(claim, kind="preference", quote="quit reformatting my files", scope="project")
    briefing = talk("other").start()
    said = "\n".join(under("The user has said", briefing))
    assert "lockfile" in said and "quit reformatting" in said
    assert "Prefers" not in said and "## Rules" not in briefing
    assert len(under("Unconfirmed notes", briefing)) == 2


def test_each_section_keeps_its_share(talk):
    owner = talk(None)
    for number in range(40):
        owner.save(f"Shelf {number} of the north store holds spare valves")
        owner.save(f"Repaint bench {number} in the east yard", kind="task")
        owner.save(f"Label crate {number} before it leaves", kind="instruction")
    owner.save("Lives in Ghent", kind="personal", scope="project")
    owner.save("Prefers tea", kind="preference", scope="project")
    text = context.brief(owner.vault, talk().caller, context.Request(budget=500)).text
    assert estimate_tokens(text) <= 500
    for heading in ("Rules", "The user has said", "About the user", "Facts", "Unfinished"):
        assert under(heading, text), heading


def test_what_agents_use_outlasts_what_is_merely_newer(talk):
    chat = talk()
    used = chat.save("The spare key is under the blue pot")
    for number in range(60):
        chat.save(f"Shelf {number} of the north store holds spare valves")
    request = context.Request(budget=200)
    assert used not in {r.id for r in context.brief(chat.vault, chat.caller, request).records}
    search.get(chat.vault, chat.caller, used)
    chat.vault.read_log.flush()
    assert used in {r.id for r in context.brief(chat.vault, chat.caller, request).records}


def test_the_hooks_budget_is_a_setting(local_vault):
    owner = Hooked(local_vault, None)
    for number in range(60):
        owner.save(f"Shelf {number} of the north store holds spare valves")
    change_settings(local_vault, owner.caller, briefing_tokens="200")
    assert 150 < estimate_tokens(Hooked(local_vault).start()) <= 200
    with pytest.raises(VaultError):
        change_settings(local_vault, owner.caller, briefing_tokens="90000")


def test_habits_for_another_language_stay_out(local_vault, tmp_path):
    owner = Hooked(local_vault, None, None)
    for text in ("Prefers pytest fixtures", "Prefers thiserror in Rust", "Prefers short answers"):
        owner.save(text, kind="preference")
    (tmp_path / "repo" / "core").mkdir(parents=True)
    assert Hooked(local_vault).start(folder=tmp_path / "repo").count("Prefers") == 3
    (tmp_path / "repo" / "core" / "Cargo.toml").touch()
    chat = Hooked(local_vault)
    briefing = chat.start(folder=tmp_path / "repo")
    assert "thiserror" in briefing and "short answers" in briefing and "pytest" not in briefing
    assert "pytest fixtures" in chat.hook("prompt", "write pytest fixtures for the bindings")

    Hooked(local_vault, project="notebook").save("The analysis is in Python 3.12")
    assert "thiserror" not in Hooked(local_vault, project="notebook").start()


def test_a_briefing_needs_neither_model_nor_index(talk, monkeypatch):
    talk().exchange("add a gate log", "Added a log of gate openings.").save("The gate is green")
    chat = talk()
    monkeypatch.setattr(type(chat.vault), "index", None)
    briefing = chat.start()
    assert "gate is green" in briefing and "log of gate openings" in briefing


def test_a_doubted_record_is_marked_and_never_shown_alone(talk):
    chat = talk()
    old, new = chat.save("Mail goes through Mailgun"), chat.save("Postmark sends all our mail")
    now, zone = chat.vault.now(), chat.vault.settings.zone
    with chat.vault.reading(chat.caller.viewer) as visible:
        (entry,) = entries_for(replace(chat.record(old), doubted_by=new))
        entry = state.with_newer(visible, entry, now)
    for budget in range(30, 120, 5):
        text = compile_briefing([entry], budget=budget, now=now, zone=zone).text
        assert "Mailgun" not in text or "Postmark" in text
    (marked,) = [line for line in text.splitlines() if "outdated" in line]
    assert "Mailgun" in marked and "outdated?" in marked and "Postmark" not in marked


def test_imported_notes_do_not_flood_a_project(local_vault):
    notes = Hooked(local_vault, None, None)
    notes.caller = importer("notes")
    for number in range(30):
        notes.save(f"Film {number} was seen in the spring")
        notes.save(f"Book {number} is on the top shelf", details={"note": True})
    briefing = Hooked(local_vault).start()
    assert len(under("Unconfirmed notes", briefing)) == 5 and "Book" not in briefing
