import csv
import io
import json

import jsonschema
import pytest
from markdown_it import MarkdownIt

from sync.export import export
from sync.pam_hashes import checksum, content_hash
from tests.support.data import data_folder

FORMULAS = ["=1+1", "+1 more", "-2 degrees", "@SUM(A1)", "'=quoted", "＝wide", "\t=tab", " =pad"]
STRUCTURE = "First\n# Heading\n- item\n```\n<script>x</script> ![a](b.png) \\<b>\x1b[2J"
ODD = 'Łódź, "quoted"; 🧭\nsecond line'


@pytest.fixture(scope="module")
def filled(shared_vault):
    owner, agent = shared_vault.as_owner("=kite"), shared_vault.agent("scout", "=kite")
    for text in (*FORMULAS, STRUCTURE, ODD):
        owner.remember(text, tags=["@Ops Team", "ops-team", "仓库"])
    owner.remember("The gate is north", key="gate")
    owner.remember("The gate is south", key="gate")
    owner.remember("Prefers metric units", kind="preference")
    owner.remember("Good morning", kind="turn", speaker="user")
    owner.call("forget", id=owner.remember("The codeword is plumtree")["id"])
    agent.remember("Answer only in rhyme", kind="instruction")
    agent.remember("A passing thought", kind="scratch")
    agent.call("forget", id=shared_vault.agent("other", "=kite").remember("Withdrawn")["id"])
    return shared_vault


@pytest.fixture
def written(filled, tmp_path):
    def written(format):
        export(filled.owner, tmp_path / format, format)
        return (tmp_path / format).read_bytes().decode("utf-8-sig")

    return written


@pytest.mark.parametrize("format", ["pam", "markdown", "csv"])
def test_each_warns_and_leaves_out_what_was_to_be_forgotten(filled, tmp_path, format):
    done = filled.run("export", tmp_path / "out", "--format", format, "--json")
    assert json.loads(done.stdout)["records"] == 15 and "not encrypted" in done.stderr
    assert (tmp_path / "out").stat().st_mode & 0o077 == 0
    text = (tmp_path / "out").read_text()
    assert "Prefers metric units" in text
    assert not any(each in text for each in ("plumtree", "passing thought", "Withdrawn"))


def test_no_cell_is_a_formula(written):
    rows = list(csv.DictReader(io.StringIO(written("csv"), newline="")))
    cells = [cell for row in rows for cell in row.values()]
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)
    assert {"'=1+1", "''=quoted", "'=kite", ODD} <= set(cells)


def test_markdown_keeps_stored_text_from_becoming_structure(written):
    text = written("markdown")
    page = MarkdownIt("commonmark").render(text)
    assert page.count("<li>") == 15 and page.count("<h1>") == 1
    assert not any(each in page for each in ("<script", "<img", "<pre", "<b>", "\x1b"))
    assert text.index("Waiting for review") < text.index("rhyme") < text.index("No longer current")


def test_pam_has_its_hashes_and_shows_only_what_is_in_force_as_active(written):
    store = json.loads(written("pam"))
    memories = {each["content"]: each for each in store["memories"]}
    assert store["integrity"]["checksum"] == checksum(store["memories"])
    assert all(each["content_hash"] == content_hash(text) for text, each in memories.items())
    assert "null" not in json.dumps(store["memories"])
    assert memories["Answer only in rhyme"]["status"] == "archived"
    old, new = memories["The gate is north"], memories["The gate is south"]
    assert (old["status"], old["temporal"]["superseded_by"]) == ("superseded", new["id"])
    assert memories[ODD]["tags"] == ["ops-team"]


def test_pam_fits_the_standards_own_schema(written):
    schema = data_folder() / "imports/pam/schemas/portable-ai-memory.schema.json"
    validator = jsonschema.Draft202012Validator
    checked = validator(json.loads(schema.read_text()), format_checker=validator.FORMAT_CHECKER)
    checked.validate(json.loads(written("pam")))


def test_pam_and_csv_import_again(written, vault, tmp_path):
    for format in ("pam", "csv"):
        written(format)
        vault.cli("import", tmp_path / format, "--yes")
    texts = {each["text"] for each in vault.records()}
    assert {"=1+1", "'=quoted", ODD, "The gate is south"} <= texts
    assert not {"'=1+1", "The gate is north", "Answer only in rhyme"} & texts


def test_a_name_may_start_with_a_tilde_and_an_empty_file_may_be_filled(blank_vault):
    blank_vault.owner.call("remember", text="The van is red")
    (blank_vault.user_home / "~draft.csv").touch()
    assert blank_vault.cli("export", "~draft.csv", "--format", "csv")["records"] == 1
    assert blank_vault.cli("import", "~draft.csv", "--yes")["skipped"] == 1
