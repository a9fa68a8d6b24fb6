"""Imports into a running vault. Each test keeps to a project of its own."""

import json

import pytest

from sync.importers import run
from tests.support.pages import decrypted_pages
from tests.sync.importers.support import FIXTURES, chat, write
from vault.model.errors import VaultError


class Project:
    def __init__(self, vault, name, folder):
        self.vault, self.name, self.folder = vault, name, folder
        self.owner = vault.owner

    def take(self, content, file="list.txt", client=None, **options):
        """Import `content`, and check that the preview had foretold the result."""
        origins = [write(self.folder / file, content)]
        chosen = run.Options(project=self.name, **options)
        foretold = run.preview(self.owner, origins, chosen).as_json()
        report = run.run(client or self.owner, origins, chosen)
        assert foretold == report.as_json() | {"id": None}
        return report

    def records(self):
        listed = reversed(self.vault.records(project=self.name))  # The newest of a text wins.
        return {each["text"]: each for each in listed if each["project"] == self.name}

    def current(self):
        live = ("proposed", "confirmed", "recorded")
        return {t for t, r in self.records().items() if r["status"] in live and not r["held"]}

    def decide(self, action, text):
        self.owner.call(action, ids=[self.records()[text]["id"]])


@pytest.fixture
def project(shared_vault, request, tmp_path):
    return Project(shared_vault, request.node.name, tmp_path)


def test_each_layer_gets_the_trust_of_an_import(project):
    project.take("[2025-03-02] - Prefers tea\nNever push on Fridays\nI was diagnosed with asthma")
    records = project.records()
    tea = records["Prefers tea"]
    assert (tea["origin"], tea["source"]) == ("imported", "import:memory-list")
    assert (tea["details"]["file"], tea["details"]["place"]) == ("list.txt", "line 1")
    assert tea["occurred_at"] == "2025-03-02T00:00:00Z"
    assert not any(each["confirmed"] for each in records.values())
    assert project.current() == {"Prefers tea"}


def test_confirming_is_opt_in_and_needs_the_passphrase(project):
    without_passphrase = project.vault.as_owner(passphrase=None)
    with pytest.raises(VaultError, match="passphrase"):
        project.take("Never push on Fridays", client=without_passphrase, confirm=True)
    assert project.records() == {}
    project.take("Never push on Fridays", confirm=True)
    assert project.records()["Never push on Fridays"]["role"] == "constraint"


def test_a_persona_reaches_only_its_agent(project):
    project.take("Be calm and brief.", "SOUL.md", agent="slip", confirm=True)
    assert "Be calm" in project.vault.agent("slip", project.name).context()["text"]
    assert "Be calm" not in project.vault.agent("other", project.name).context()["text"]


def test_an_agent_cannot_import(project):
    with pytest.raises(VaultError) as refusal:
        project.take("Likes tea", client=project.vault.agent())
    assert refusal.value.code == "forbidden"


def test_importing_again_adds_only_what_is_new(project):
    assert project.take([chat("a", "Yes", "Sure?", "Yes")], "old.json").added == 3
    later = [chat("a", "Yes", "Sure?", "Yes", "Done"), chat("b", "Yes")]
    report = project.take(later, "new.json")
    assert (report.added, report.skipped) == (2, 3)
    assert "already in the vault" in project.take(later, "new.json").reason


def test_what_the_vault_already_says_is_not_added(project):
    project.vault.as_owner(project.name).remember("The van is grey")
    report = project.take("The van  is grey\nOwns a kiln\nOwns a kiln")
    assert (report.added, report.skipped) == (1, 2)


def test_a_changed_line_supersedes_its_old_version_and_can_change_back(project):
    first = "Likes tea\nStand-up is at 09:00\nThe van is grey"
    project.take(first)
    report = project.take("Owns a kiln\nLikes tea\nStand-up is at 10:30")
    assert (report.added, report.replaced) == (2, 1)
    records = project.records()
    assert records["Stand-up is at 09:00"]["superseded_by"] == records["Stand-up is at 10:30"]["id"]
    assert "The van is grey" in project.current()
    project.take(first)
    assert {text for text in project.current() if "Stand-up" in text} == {"Stand-up is at 09:00"}


def test_a_moved_file_is_the_same_file_and_a_namesake_is_not(project):
    project.take("- Likes tea\n- The van is grey", "old/notes.md")
    assert project.take("- Likes tea\n- The van is green", "new/notes.md").replaced == 1
    assert project.take("- The van is red\n- Owns a kiln", "other/notes.md").replaced == 0


def test_an_older_export_does_not_undo_a_newer_one(project):
    def export(text, day):
        return [{"id": "1", "memory": text, "updated_at": f"2025-01-0{day}T00:00:00Z"}]

    project.take(export("Lives in Porto", 1), "mem0.json")
    assert project.take(export("Moved to Évora", 3), "mem0.json").replaced == 1
    assert project.take(export("Lives in Porto", 1), "mem0.json").added == 0
    assert project.take(export("Lives in Faro", 2), "mem0.json").added == 0
    assert project.current() == {"Moved to Évora"}


def test_a_change_to_a_confirmed_line_waits_for_the_owner(project):
    project.take("The van is grey", confirm=True)
    project.take("The van is green")
    project.take("The van is blue")
    assert project.current() == {"The van is grey"}
    assert project.records()["The van is green"]["status"] == "superseded"
    project.decide("confirm", "The van is blue")
    assert project.current() == {"The van is blue"}


def test_the_owners_decisions_outlast_a_second_import(project):
    content = "Trial ends in May\nLikes celery\nTodo: order clay\nThe kiln is old"
    project.take(content)
    records = project.records()
    project.owner.call("erase", ids=[records["Trial ends in May"]["id"]])
    project.decide("reject", "Likes celery")
    project.decide("complete", "Todo: order clay")
    project.owner.update(records["The kiln is old"]["id"], text="The kiln is new")
    report = project.take(content)
    assert report.skipped_because == {"forgotten": 1, "rejected": 1, "known": 2}
    assert project.take("## Shop\n- Trial ends in May", "other.md").added == 0
    assert project.current() == {"The kiln is new"}


def test_undo_restores_what_was_superseded_and_allows_the_import_again(project):
    project.take("Likes tea\nThe van is grey")
    second = project.take("Likes tea\nThe van is green\nOwns a kiln")
    result = run.undo(project.owner, second.id)
    assert (result["erased"], result["restored"]) == (2, 1)
    assert set(project.records()) == project.current() == {"Likes tea", "The van is grey"}
    assert project.take("Likes tea\nThe van is green\nOwns a kiln").added == 2


def test_undoing_an_earlier_import_leaves_a_later_one_current(project):
    project.take("The van is grey")
    middle = project.take("The van is green")
    project.take("The van is blue")
    run.undo(project.owner, middle.id)
    records = project.records()
    assert project.current() == {"The van is blue"}
    assert records["The van is grey"]["superseded_by"] == records["The van is blue"]["id"]


def test_undo_removes_no_rule_without_the_passphrase(project):
    report = project.take("Never push on Fridays", confirm=True)
    with pytest.raises(VaultError, match="passphrase"):
        run.undo(project.vault.as_owner(passphrase=None), report.id)
    assert project.current() == {"Never push on Fridays"}


def test_facts_are_extracted_only_when_asked(project):
    said = "I prefer tabs over spaces."
    export = [chat("a", f"Hello. {said}", "I prefer to be called Max.")]
    assert set(project.take(export, "export.json").kinds) == {"turn"}
    assert project.take(export, "export.json", extract=True).extracted == 1
    fact, turn = project.records()[said], project.records()[f"Hello. {said}"]
    assert (fact["kind"], fact["confirmed"]) == ("preference", False)
    assert fact["derived_from"] == [turn["id"]]
    project.owner.call("erase", ids=[fact["id"]])
    assert project.take(export, "export.json", extract=True).added == 0


def test_an_interrupted_import_can_be_run_again(project):
    export = json.dumps([chat(str(n), f"Question {n}", f"Answer {n}") for n in range(150)]).encode()
    options = run.Options(project=project.name)

    def interrupt(share, report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.run(project.owner, [export], options, interrupt)
    report = run.run(project.owner, [export], options)
    assert 0 < report.added < 300 == report.added + report.skipped == len(project.records())


def test_an_excluded_project_takes_nothing(project):
    project.vault.cli("project", "exclude", project.name)
    assert project.take("Likes tea").skipped_because == {"excluded": 1}


def test_a_token_is_masked_and_reaches_no_page(project):
    token = "gh" + "p_" + "aB3dE5fG7hJ9" * 3
    report = project.take(f"Deploy with {token}\nTokens rotate every Friday")
    assert report.masked == 1
    assert set(project.records()) == {"Deploy with [masked]", "Tokens rotate every Friday"}
    assert token not in json.dumps(report.as_json()) + str(report.samples)
    assert token.encode() not in decrypted_pages(project.vault)


def test_every_fixture_can_be_stored_once_and_taken_back(project):
    options = run.Options(project=project.name)
    report = run.run(project.owner, [FIXTURES], options)
    assert report.added == len(project.records()) == 63
    assert run.run(project.owner, [FIXTURES], options).added == 0
    assert run.undo(project.owner, report.id)["erased"] == 63
    assert project.owner.call("check")["ok"]


def test_a_forgotten_line_stays_out_when_its_heading_changes(project):
    project.take("# Garden\n- The shed key is under the pot\n- Needs water", "notes.md")
    ids = [each["id"] for each in project.records().values()]
    project.vault.cli("forget", *ids, "--yes")
    project.take("# Allotment\n- The shed key is under the pot\n- Needs water", "notes.md")
    assert project.current() == {"Allotment: Needs water"}


def test_undoing_an_import_does_not_forget_the_lines_under_its_headings(project):
    notes = "# Cellar\n- The fuse box is behind the door"
    run.undo(project.owner, project.take(notes, "notes.md").id)
    assert project.take(notes, "notes.md").added == 1


@pytest.mark.parametrize(("chosen", "bound"), [(None, "imported-agent"), ("pip", "pip")])
def test_a_persona_that_names_no_agent_is_still_bound_to_one(project, chosen, bound):
    project.take("text,kind\nYou are dry and brief,identity", "table.csv", agent=chosen)
    assert project.records()["You are dry and brief"]["for_agent"] == bound


def test_a_private_import_is_sensitive_even_where_it_came_in_before(project):
    project.take(chat("a", "How hot is it?"), "chats.json")
    report = project.take(chat("a", "How hot is it?", "Very."), "chats.json", private=True)
    assert (report.added, report.marked) == (1, 1)
    assert {record["sensitivity"] for record in project.records().values()} == {"sensitive"}


def test_a_project_is_one_in_any_case(shared_vault):
    for table in (b"text,project\nA,Tearoom\nB,tearoom", b"text,project\nC,TEAROOM"):
        run.run(shared_vault.owner, [table], run.Options())
    names = [project["name"] for project in shared_vault.owner.call("project.list")["items"]]
    assert [name for name in names if name.lower() == "tearoom"] == ["Tearoom"]
