"""Slips are caught, and what the command line prints can be read by a person and by a pipe."""

import json
import re
from unittest import mock

import pytest

from tests.compatibility.surface import walk_commands
from tests.docs.cli_reference import OWN_PARSERS
from tests.support.terminal import converse
from tests.support.vaults import refusal
from tui.cli.app import run
from vault.keys.strength import weakness


@pytest.fixture
def cli(blank_vault, capsys):
    """In this process, which is much quicker. Gives the status, the output and the messages."""

    def call(*arguments):
        with mock.patch.dict("os.environ", blank_vault.environment, clear=True):
            return run(list(map(str, arguments))), *capsys.readouterr()

    return call


def projects(vault):
    return [each["name"] for each in vault.owner.call("project.list")["items"]]


@pytest.mark.parametrize("weak", ["a", "password123", "qwertyuiop", "memvault2031", "z" * 200])
def test_a_guessable_passphrase_is_called_weak_however_long(weak):
    assert weakness(weak) and not weakness("plum kiln otter " * 9)


def test_a_weak_passphrase_can_be_insisted_on_and_a_script_is_only_warned(make_vault):
    vault = make_vault(create=False)
    typed = [("Choose a passphrase", "a"), ("Again", "a"), ("Use it anyway?", "y")]
    assert converse(vault, ["init", "--no-model"], *typed)[0] == 0
    changed = vault.run("passphrase", input="b", MEMVAULT_PASSPHRASE="a")
    assert changed.returncode == 0 and "weak" in changed.stderr


@pytest.mark.parametrize(
    "command",
    ["recall x", "search x", "context", "list", "timeline", "review", "conversation list",
     "approval list", "forget --yes"],
)  # fmt: skip
def test_a_mistyped_project_is_questioned_and_not_made(cli, blank_vault, command):
    blank_vault.as_owner("site").remember("The footer is green")
    assert "Did you mean 'site'?" in cli(*command.split(), "--project", "sit")[2]
    assert projects(blank_vault) == ["site"]


def test_reading_in_a_folder_or_a_refused_write_makes_no_project(cli, blank_vault, tmp_path):
    assert cli("recall", "x", "-p", tmp_path)[0] == 0
    assert cli("remember", "x", "-p", "kite", "--kind", "fakt")[0] == 1
    assert projects(blank_vault) == []


def test_a_project_made_by_a_slip_can_be_removed_once_it_is_empty(cli, blank_vault):
    cli("remember", "The footer is green", "-p", "site")
    assert "Did you mean 'site'?" in cli("remember", "The header is red", "-p", "sit")[2]
    blank_vault.add_agent("scout", projects=["sit"])
    assert "forget --project sit" in cli("project", "rm", "sit")[2]
    cli("forget", "--project", "sit", "--yes")
    cli("project", "exclude", "sit")
    assert "would turn memory on" in cli("project", "rm", "sit")[2]
    cli("project", "include", "sit")
    assert cli("project", "rm", "sit")[0] == 0 and projects(blank_vault) == ["site"]
    assert refusal(blank_vault.agent("scout", "site").recall, "x").reason == "project_not_granted"


@pytest.mark.parametrize(
    ("terms", "warning"),
    [
        ("--limit 50", "no currency"),
        ("--agent scout", "no access"),
        ("--limit 5 --currency eur", ""),
    ],
)
def test_an_approval_that_would_refuse_is_given_with_a_warning(cli, blank_vault, terms, warning):
    blank_vault.add_agent("scout", projects=["kite"])
    status, out, err = cli(*f"approve buy -p site --expires 2d --json {terms}".split())
    assert status == 0 and warning in err
    assert len(json.loads(out)["warnings"]) == bool(warning)


def test_in_a_pipe_each_entry_is_one_line_with_its_text(cli, blank_vault):
    texts = ["The kiln\tis hot\nand " + "very " * 80 + "loud", "The gate is green"]
    first, _ = (blank_vault.owner.remember(text)["id"] for text in texts)
    lines = cli("list")[1].splitlines()
    assert [line.split("\t")[-1] for line in lines] == [" ".join(t.split()) for t in texts[::-1]]
    cli("forget", first, "--yes")
    trail = cli("audit")[1]
    assert "The gate is green" in trail and "(erased)" in trail and "kiln" not in trail
    for shown in (trail, cli("status")[1], cli("config", "list")[1]):
        assert "  " not in shown and " \n" not in shown


def test_help_shows_no_types_and_every_option(cli):
    for path, command in walk_commands():
        if path not in OWN_PARSERS:
            status, out, _ = cli(*path.split()[1:], "--help")
            assert status == 0 and not re.search(r"<\w+( range)?>|x[<>]=", out), out
            shown = (each for each in command.params if not getattr(each, "hidden", False))
            assert all(f in out for each in shown for f in each.opts if f.startswith("-")), out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("list --kind fakt", "Did you mean 'fact'?"),
        ("recall x --kind fakt", "`kinds` must be one of"),
        ("list --status confimed", "Did you mean 'confirmed'?"),
        ("recall x --limit 0", "must be at least 1"),
        ("list --limit 0", "must be at least 1"),
        ("list --limit many", "must be a whole number"),
        ("export x --format cvs", "one of 'bundle', 'pam'"),
        ("config set review strikt", "Did you mean 'strict'?"),
        ("config set idle_minutes soon", "must be a whole number"),
        ("config set reveiw strict", "Did you mean 'review'?"),
    ],
)
def test_a_wrong_value_is_explained_in_plain_words(cli, command, words):
    status, _, err = cli(*command.split())
    assert status != 0 and words in err and "Input should" not in err
