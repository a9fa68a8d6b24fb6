import pytest

from tests.support.vaults import refusal
from vault.model.draft import Draft
from vault.model.scope import Viewer
from vault.service.caller import THE_OWNER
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
    with database.read_as(ADA) as connection:
        assert sorted(connection.execute("SELECT text FROM visible")) == [("global",), ("ours",)]
        assert len(connection.execute("SELECT * FROM visible_revisions").fetchall()) == 2
        assert connection.execute("SELECT * FROM visible_attachments").fetchall() == []


def test_a_pooled_connection_keeps_nothing_of_its_last_caller(database):
    for viewer, expected in [(Viewer(), 5), (ADA, 2), (Viewer(agent="ada", shared=True), 0)]:
        with database.read_as(viewer) as connection:
            assert len(connection.execute("SELECT id FROM visible").fetchall()) == expected


def test_nothing_but_the_views_can_be_touched(database):
    with database.read() as connection:
        tables = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        reads = [f"SELECT {what} FROM {name}" for (name,) in tables for what in ("*", "count(*)")]
    assert "SELECT * FROM records" in reads

    def run(statement):
        with database.read_as(ADA) as connection:
            connection.execute(statement)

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
