"""The installed command, with no terminal."""

import json
import subprocess

import pytest

from tests.support.programs import require
from tests.support.vaults import MEMVAULT


@pytest.fixture
def vault(blank_vault):
    return blank_vault


def test_a_first_run_needs_no_network_and_says_how_to_get_the_model(make_vault):
    vault = make_vault(create=False)
    vault.environment["HF_HUB_OFFLINE"] = "1"
    created = vault.run("init", "--json")
    assert json.loads(created.stdout)["recovery_code"]
    assert "memvault model fetch" in created.stderr
    vault.cli("remember", "Tea is in the left tin")
    assert [each["text"] for each in vault.cli("recall", "tea")["items"]] == [
        "Tea is in the left tin"
    ]
    status = vault.run("status", "--json")
    assert json.loads(status.stdout)["index"]["model"] is None
    assert "memvault model fetch" in status.stderr
    assert vault.cli("stop") == {"stopped": True}
    assert vault.cli("stop") == {"stopped": False}


def test_a_records_life(vault, tmp_path):
    (tmp_path / "map.bin").write_bytes(bytes(range(256)))
    saved = vault.cli(
        "remember", "Pack the tent", "--kind", "task", "--project", "camp", "--key", "tent",
        "--expires", "7d", "--attach", tmp_path / "map.bin",
    )  # fmt: skip
    short = saved["id"][:5]
    shown = vault.cli("show", short, "--save-attachments", tmp_path / "out")
    assert (shown["project"], shown["key"], shown["status"]) == ("camp", "tent", "confirmed")
    assert (tmp_path / "out/map.bin").read_bytes() == bytes(range(256))
    assert vault.cli("edit", short, "--text", "Pack both tents")["id"] == saved["id"]
    assert [each["text"] for each in vault.cli("history", short)["items"]] == [
        "Pack the tent",
        "Pack both tents",
    ]
    assert "Pack both tents" in vault.run("context", "--project", "camp").stdout
    vault.cli("complete", short)
    assert len(vault.cli("list", "--status", "completed")["items"]) == 1
    assert vault.cli("forget", short, "--dry-run")["would_erase"] == [saved["id"]]
    unasked = vault.run("forget", short)
    assert (unasked.returncode, len(vault.records())) == (1, 1)
    assert "--yes" in unasked.stderr
    assert vault.cli("forget", short, "--yes")["erased"] == [saved["id"]]


def test_list_gives_everything_across_pages(vault):
    for batch in range(3):
        vault.owner.remember_many({"text": f"Turn {batch}", "kind": "turn"} for _ in range(700))
    assert len({each["id"] for each in vault.cli("list")["items"]}) == 2100
    assert len(vault.cli("list", "--limit", "2001")["items"]) == 2001


@pytest.mark.parametrize(
    "locale",
    [
        {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
        {"PYTHONIOENCODING": "cp1252"},
    ],
)
def test_text_survives_a_legacy_locale(vault, locale):
    text = "Łódź: crème brûlée, ёлка 🧭"
    saved = vault.cli("remember", text, **locale)
    assert vault.owner.get(saved["id"])["text"] == text
    assert text in vault.run("list", **locale).stdout


def test_a_day_is_the_shells_day_whatever_the_daemons_zone(vault):
    vault.cli("remember", "The ferry is booked", "--occurred", "2031-03-02T00:30", TZ="Etc/GMT-13")
    day = ("recall", "ferry", "--since", "2031-03-02", "--until", "2031-03-02")
    (found,) = vault.cli(*day, TZ="Etc/GMT-13")["items"]
    assert found["occurred_at"] == "2031-03-01T11:30:00Z"
    assert vault.cli(*day, TZ="UTC")["items"] == []


def test_stored_text_is_neither_markup_nor_escape_codes(vault):
    text = "[/b] [red]list[int][/red] :smile: \x1b]52;c;x\x07 \x9b2J \u202e end"
    saved = vault.agent().remember(text, tags=["[/b]"])
    for arguments in (["list"], ["recall", "end"], ["show", saved["id"]], ["context"]):
        done = vault.run(*arguments)
        assert "[/b] [red]list[int][/red] :smile:" in done.stdout
        assert not set(done.stdout) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["remember", " "], "empty"),
        (["remember", "x", "--kind", "rumour"], "kind"),
        (["remember", "x", "--expires", "soon"], "2031-04-09"),
        (["remember", "x", "--attach", "absent.pdf"], "absent.pdf"),
        (["recall", "x", "--limit", "many"], "--limit"),
        (["show", "nosuchid"], "nosuchid"),
        (["forget", "--yes"], "say what to forget"),
        (["agent", "add", "../x"], "name"),
        (["frobnicate"], "--help"),
    ],
)
def test_a_failure_names_its_cause_and_prints_one_object(shared_vault, arguments, named):
    done = shared_vault.run(*arguments, "--json")
    assert done.returncode != 0
    assert named in done.stderr
    assert "Traceback" not in done.stderr
    assert named in json.loads(done.stdout)["error"]["message"]


def test_agents_and_settings(vault):
    token = vault.cli("agent", "add", "ada", "--project", "kite", "--read-only")["token"]
    assert vault.home.agent_token("ada") == token
    vault.cli("agent", "mute", "ada")
    (ada,) = vault.cli("agent", "list")["items"]
    assert (ada["projects"], ada["write"], ada["muted"]) == (["kite"], False, True)
    assert token not in str(ada)
    vault.cli("agent", "revoke", "ada")
    assert vault.home.agent_token("ada") is None
    assert vault.cli("config", "set", "daily_proposals", "5")["value"] == 5
    assert vault.run("config", "set", "timezone", "Mars/Olympus").returncode == 1


def test_bash_completes_commands(vault):
    script = vault.run(_MEMVAULT_COMPLETE="source_bash").stdout
    probe = f'{script}\nCOMP_WORDS=(memvault rem); COMP_CWORD=1\n_memvault_completion "{MEMVAULT}"'
    done = subprocess.run(
        [require("bash"), "-c", probe + '\necho "${COMPREPLY[@]}"'],
        env=vault.environment,
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["remember"]
