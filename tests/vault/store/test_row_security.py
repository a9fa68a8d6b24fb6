import random

import pytest

from tests.support.vaults import refusal
from vault.model.draft import Draft
from vault.model.record import KINDS, Record
from vault.model.scope import Viewer
from vault.recall.selection import facets_of
from vault.service.caller import THE_OWNER
from vault.service.change import new_id
from vault.service.privacy import spreading
from vault.service.writing.write_path import write

ADA = Viewer(agent="ada", project="kite")


@pytest.fixture
def database(local_vault):
    drafts = [
        (None, Draft(text="global")),
        ("kite", Draft(text="ours")),
        ("payroll", Draft(text="theirs", files=(("a", b"\0"),))),
        ("kite", Draft(text="private", sensitivity="sensitive")),
        ("kite", Draft(text="for bob", for_agent="bob")),
    ]
    with local_vault.change(THE_OWNER) as change:
        for project, draft in drafts:
            record = write(change, THE_OWNER.in_project(project), draft).record
            change.revise(record, tags=("edited",))
    return local_vault.database


def test_an_unfiltered_select_gives_only_the_agents_rows(database):
    with database.borrow(ADA, confined=True) as scoped:
        assert sorted(scoped.connection.execute("SELECT text FROM visible")) == [
            ("global",),
            ("ours",),
        ]
        assert len(scoped.connection.execute("SELECT * FROM visible_revisions").fetchall()) == 2
        assert scoped.connection.execute("SELECT * FROM visible_attachments").fetchall() == []


def test_a_pooled_connection_keeps_nothing_of_its_last_caller(database):
    for viewer, expected in [(Viewer(), 5), (ADA, 2), (Viewer(agent="ada", shared=True), 0)]:
        with database.borrow(viewer, confined=True) as scoped:
            assert len(scoped.connection.execute("SELECT id FROM visible").fetchall()) == expected


def test_nothing_but_the_views_can_be_touched(database):
    with database.read() as connection:
        tables = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        reads = [f"SELECT {what} FROM {name}" for (name,) in tables for what in ("*", "count(*)")]
    assert "SELECT * FROM records" in reads

    def run(statement):
        with database.borrow(ADA, confined=True) as scoped:
            scoped.connection.execute(statement)

    for statement in [
        *reads,
        "SELECT (SELECT text FROM records) FROM visible",
        "DELETE FROM records",
        "DROP VIEW visible",
        "PRAGMA user_version = 9",
        "ATTACH ':memory:' AS other",
    ]:
        message = refusal(run, statement).message
        assert any(word in message for word in ("prohibited", "not authorized", "vtable")), (
            statement
        )


def test_the_index_and_the_views_agree_on_who_sees_what(local_vault, monkeypatch):
    monkeypatch.setattr(spreading, "follow_marks", lambda _: None)  # Labels stay as drawn.
    dice = random.Random(7)

    def draw(**choices):
        return {name: dice.choice(values) for name, values in choices.items()}

    rarely, projects, talks = (
        (False, False, False, True),
        (None, "kiln", "loom"),
        (None, "c1", "c2"),
    )
    with local_vault.change(THE_OWNER) as change:
        times = {"created_at": change.now, "occurred_at": change.now}
        for _ in range(400):
            labels = draw(
                kind=(*KINDS, "scratch", "scratch"), project=projects, conversation=talks,
                sensitivity=("public", "personal", "sensitive"), source=("ada", "bob", "owner"),
                for_agent=(None, None, "ada", "bob"), status=("proposed", "superseded", "rejected"),
                isolated=rarely, held=rarely, hidden=rarely,
            )  # fmt: skip
            change.add(
                Record(id=new_id(), text="x", origin="tool", policy_version=1, **times, **labels)
            )
        records = change.records.where("TRUE")
    shown = set()
    for _ in range(300):
        viewer = Viewer(**draw(
            agent=(None, "ada", "ada", "bob"), project=projects, conversation=talks[1:],
            profile=(True, False), sensitive=rarely, isolated=rarely, shared=rarely,
            temporary=rarely,
        ))  # fmt: skip
        expected = {record.number for record in records if viewer.sees(facets_of(record))}
        with local_vault.reading(viewer) as visible:
            assert set(visible.numbers("TRUE")) == expected, viewer
        shown.add(len(expected))
    assert {0, len(records)} < shown
