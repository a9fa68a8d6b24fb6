"""The manual stays true: its examples run, its commands exist and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from tests.compatibility.surface import walk_commands
from tests.docs import cli_reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = dict(walk_commands())


def test_the_command_reference_is_current():
    assert cli_reference.PAGE.read_text(encoding="utf-8") == cli_reference.render()


def test_getting_started_works_as_written(make_vault):
    """Each `$` line is run, and the lines under it must be in its output."""
    vault = make_vault(create=False)
    vault.environment |= {"HF_HUB_OFFLINE": "1", "MEMVAULT_EXPORT_PASSPHRASE": "for the backup"}
    page = (ROOT / "docs/getting-started.md").read_text(encoding="utf-8")
    steps = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).split("$ memvault ")[1:]
    assert len(steps) > 10
    for step in steps:
        command, *expected = step.splitlines()
        done = vault.run(*shlex.split(command))
        assert done.returncode == 0, (command, done.stderr)
        assert all(line in done.stdout for line in expected), (command, done.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_flag_that_a_page_shows_exists(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    blocks = "\n".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.DOTALL))
    shown = re.findall(r"`memvault ([a-z][^`]*)`", text.replace("`memvault off`", ""))  # A prompt.
    shown += re.findall(r"(?m)^(?:\$ )?memvault ([a-z][^#|&\n]*)", blocks)
    for words in (each.partition(" -- ")[0].split() for each in shown):
        path = f"memvault {words[0]}"
        if hasattr(COMMANDS[path], "commands") and words[1:] and words[1].isalpha():
            path += f" {words[1]}"
        known = {flag for p in COMMANDS[path].params for flag in (*p.opts, *p.secondary_opts)}
        flags = set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) - {"--help"}
        assert path in cli_reference.OWN_PARSERS or flags <= known, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
