"""A plain export or a mirror, imported into the vault that wrote it and into another."""

import pytest

from sync import export
from sync.importers import run
from tests.sync.importers.support import Found

AWKWARD = "# Not a heading\n\n- nor a list, <b>bold</b>, \\<i> or ![an image](x)"
FORGOTTEN = "The trial ends in May"


def fill(vault):
    owner, agent = vault.owner, vault.agent("scout", "boat")
    owner.call("remember", text="The van is grey", key="van")
    owner.call("remember", text="The van is red", key="van")
    owner.call("remember", text="The safe is a Wren", sensitivity="sensitive")
    owner.call("remember", text=AWKWARD)
    agent.call("remember", text="Paint the hull", kind="task")
    agent.call("remember", text="The mast is oak", tags=["wood"])
    agent.call("remember", text="Launched her", kind="event")
    agent.call("remember", text="Hello there", kind="turn", speaker="user", conversation="c")
    return owner.call("remember", text=FORGOTTEN)["id"]


def write_out(vault, format, folder):
    if format == "mirror":
        vault.owner.call("mirror.start", folder=str(folder / "mirror"))
        vault.owner.call("mirror.stop", folder=str(folder / "mirror"))
        return folder / "mirror"
    path = folder / {"markdown": "out.md", "pam": "out.json", "csv": "out.csv"}[format]
    export.export(vault.owner, path, format)
    return path


@pytest.mark.parametrize("format", ["markdown", "pam", "csv", "mirror"])
def test_it_adds_nothing_to_its_own_vault_and_keeps_scopes_in_another(
    blank_vault, format, tmp_path
):
    vault = blank_vault
    doomed = fill(vault)
    path = write_out(vault, format, tmp_path)
    vault.cli("forget", doomed, "--yes")
    report = run.run(vault.owner, [path], run.Options())
    assert (report.added, report.skipped_because["forgotten"]) == (0, 1)

    vault.empty()
    run.run(vault.owner, [path], run.Options())
    expected = {
        ("The van is red", "fact", None, False),
        (AWKWARD, "fact", None, False),
        (FORGOTTEN, "fact", None, False),
        ("Paint the hull", "task", "boat", False),
        ("The mast is oak", "fact", "boat", False),
        ("Launched her", "event", "boat", False),
    }
    if format != "mirror":
        expected |= {
            ("The safe is a Wren", "fact", None, True),
            ("Hello there", "turn", "boat", False),
        }
    assert {(r["text"], r["kind"], r["project"], r["held"]) for r in vault.records()} == expected
    assert run.run(vault.owner, [path], run.Options()).added == 0


def test_a_cell_that_was_changed_in_a_spreadsheet_is_new(blank_vault, tmp_path):
    fill(blank_vault)
    path = write_out(blank_vault, "csv", tmp_path)
    path.write_bytes(path.read_bytes().replace(b"is oak", b"is ash"))
    report = run.run(blank_vault.owner, [path], run.Options())
    assert report.samples == [("fact", "The mast is ash")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("format", ["markdown", "mirror"])
def test_it_is_still_recognised_after_an_editor_saved_it(blank_vault, format, encoding, tmp_path):
    fill(blank_vault)
    path = write_out(blank_vault, format, tmp_path)
    for file in tmp_path.rglob("*.md"):
        file.write_text("\n" + file.read_text(), encoding=encoding, newline="\r\n")
    report = run.run(blank_vault.owner, [path], run.Options())
    assert (report.format, report.added) == ("memvault-markdown", 0)


@pytest.mark.parametrize("plain_format", ["csv", "markdown", "pam"])
def test_an_isolated_agents_records_stay_its_own(blank_vault, tmp_path, plain_format):
    name = f"loner-{plain_format}"
    blank_vault.add_agent(name, isolated=True)
    blank_vault.agent(name).remember("The loft key is under the mat")
    blank_vault.cli("export", tmp_path / "out", "--format", plain_format, "--yes")
    (item,) = Found((tmp_path / "out").read_bytes()).items
    assert item.for_agent == name
