"""The fields of every method's and command's result, from one walk through a vault's life.

results.txt holds them as each release returned them. At a release, add the new ones:
python -m tests.compatibility.results
"""

import io
import json
import os
import sys
import tempfile
from collections import defaultdict
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import typer.main

from tests.support.keyring import secret_service
from tests.support.vaults import PASSPHRASE, RunningVault
from tui.cli import app
from vault.recall import models
from vault.server.client import Client

RELEASED = Path(__file__).with_name("results.txt")
# Objects whose keys are data, such as ids, and not fields.
MAPS = ("reasons", "records", "details", "kinds", "projects", "skipped_because", "value")
# Flags that choose another shape of result.
SHAPES = ("--dry-run", "--list", "--undo", "--repair", "--own", "--keep-both", "--stop", "--yes")


class Recorder:
    def __init__(self, vault):
        self.vault = vault
        self.fields = defaultdict(set)
        """By method or command, then the path to an object in its result."""
        self._commands = typer.main.get_command(app.build_app())

    def note(self, place, value):
        if isinstance(value, list):
            for item in value:
                self.note(f"{place}[]", item)
        elif isinstance(value, dict) and place.rpartition(" .")[2] not in MAPS:
            self.fields[place] |= value.keys()
            for name, inner in value.items():
                self.note(f"{place} .{name}", inner)
        elif value is not None:
            self.fields[place]  # No object here: if one was released, all its fields are gone.

    def cli(self, line, *more, input="", as_vault=None, **variables):
        """In this process, since a hundred starts of Python would take a minute."""
        words = [*line.split(), *map(str, more)]
        name = " ".join(words[: 2 if hasattr(self._commands.commands[words[0]], "commands") else 1])
        name += "".join(f" {word}" for word in words if word in SHAPES)
        words.insert(words.index("--") if "--" in words else len(words), "--json")
        vault, out, errors = as_vault or self.vault, io.StringIO(), io.StringIO()
        with (
            mock.patch.dict(os.environ, vault.environment | variables, clear=True),
            mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode()))),
            mock.patch.object(app, "build_app", lambda: self._commands),
            chdir(vault.user_home),
            redirect_stdout(out),
            redirect_stderr(errors),
        ):
            app.run(words)
        result = json.loads(out.getvalue())
        assert "error" not in result, (words, errors.getvalue())
        self.note(f"command {name}", result)
        return result


def record_results(folder):
    with (
        secret_service() as keyring,
        RunningVault(folder / "first", model=True, create=False) as vault,
        RunningVault(folder / "second", create=False) as other,
    ):
        vault.environment |= keyring.environment | {"HF_HUB_OFFLINE": "1"}
        recorder, real_call = Recorder(vault), Client.call

        def call(client, method, /, **params):
            result = real_call(client, method, **params)
            recorder.note(f"method {method}{' dry_run' * bool(params.get('dry_run'))}", result)
            return result

        with mock.patch.object(Client, "call", call):
            code = recorder.cli("init --no-model --no-keyring")["recovery_code"]
            vault.start()
            recorder.note("method hello", vault.owner.hello())
            _memories(vault, recorder.cli)
            _authority(vault, recorder.cli)
            _moving(vault, other, recorder.cli)
            _upkeep(vault, recorder.cli, code)
    return recorder.fields


def _memories(vault, cli):
    owner = vault.owner
    vault.tokens["scout"] = cli("agent add scout")["token"]
    agent = vault.agent("scout", "orchard", conversation="first")
    (vault.user_home / "map.txt").write_text("north")
    first = cli("remember --attach map.txt --key press", "The press is in the barn")["id"]
    owner.call("attachment.get", id=first, name="map.txt")
    fact = cli("remember --key press --attach map.txt", "The press is in the shed")["id"]
    cli("remember", "The press is in the big shed")
    said = "I prefer cider to perry."
    agent.remember_many([{"text": said, "kind": "turn", "speaker": "user"}])
    liking = agent.remember(said, kind="preference", quote=said, origin="user_stated")["id"]
    task = agent.remember("Prune the plums", kind="task", expires_at="2d")["id"]
    rule = agent.remember("Always order double", kind="instruction")["id"]
    agent.update(task, text="Prune the plums and pears")
    agent.get(fact)
    agent.recall("press")
    agent.context()
    agent.call("hook.event", moment="start")
    agent.call("conversation.handoff")
    agent.close_conversation("Talked about the press")
    agent.call("state.import", records=agent.call("state.export")["records"][:1])
    agent.forget(agent.remember("The ladder is safe")["id"])
    for line in ("list", "audit", "recall press", "context", "context --agent scout"):
        cli(line)
    cli("show", liking)
    cli("show", fact)
    cli("history", fact)
    pair = cli("review")["look_alikes"][0]
    cli("review --keep-both", pair["older"]["id"], pair["newer"]["id"])
    replaced = owner.call("review.supersede", keep=pair["newer"]["id"], drop=pair["older"]["id"])
    owner.call("undo", undo=replaced["undo"])
    for method in ("visit", "overview.inbox", "overview.trail", "activity", "web_profile"):
        owner.call(method)
    owner.call("overview", project="orchard", since="7d")
    owner.call("overview.turns", id=vault.records(kind="turn")[0]["id"])
    cli("edit --tag fruit", task)
    for line, record in (("complete", task), ("restore", task), ("revoke", task), ("reject", rule)):
        cli(line, record)
    cli("confirm", agent.remember("The gate sticks in winter")["id"])
    owner.call("expire", ids=[fact])
    cli("forget --dry-run", liking)
    cli("forget --yes", liking)


def _authority(vault, cli):
    agent = vault.agent("scout", "orchard")
    approval = cli("approve buy -p orchard --expires 7d --limit 50 --currency EUR")["id"]
    agent.authorize("buy", "first", "20", "EUR")
    agent.authorize("sell", "second", ask=True)
    cli("approval list")
    cli("approval show", approval)
    cli("secret set shop", input="a value of some length")
    cli("secret allow shop --agent scout -p orchard --expires 7d -- true")
    agent.use_secret("shop")
    for line in (
        "secret list", "secret run shop -- true", "secret disallow shop", "secret rm shop",
        "agent add spare -p yard", "agent edit spare --sensitive", "agent list", "agent mute spare",
        "agent unmute spare", "agent revoke spare", "project list", "project exclude yard",
        "project include yard", "project rename yard lawn", "project merge lawn orchard",
        "connect", "connect cursor --yes", "disconnect cursor", "pause", "resume",
    ):  # fmt: skip
        cli(line)


def _moving(vault, other, cli):
    (vault.user_home / "notes.md").write_text("- The well is forty feet deep\n")
    cli("import notes.md --dry-run")
    cli("import notes.md --yes")
    cli("import notes.md --yes")
    cli("import --yes --undo", cli("import --list")["items"][0]["id"])
    secret = {"MEMVAULT_EXPORT_PASSPHRASE": PASSPHRASE}
    cli("export all.age", **secret)
    cli("import all.age --own --yes", **secret)
    for line in ("mirror notes", "mirror", "mirror notes --stop"):
        cli(line)
    shared = vault.user_home / "shared"
    shared.mkdir()
    cli("sync init --name first", shared)
    cli("sync join --name second", shared, input=cli("sync code")["code"], as_vault=other)
    for line in ("now", "status", "devices", "remove second --yes", "leave --yes"):
        cli(f"sync {line}")


def _upkeep(vault, cli, recovery_code):
    vault.owner.call("wait", timeout=0)
    for line in (
        "status", "config list", "config set review strict", "model status", "model list",
        "model fetch", "model use default", "check", "check --repair", "doctor",
        "key export --yes", "key keyring --on", "lock", "unlock",
    ):  # fmt: skip
        cli(line)
    cli("passphrase", MEMVAULT_NEW_PASSPHRASE=PASSPHRASE)
    cli("recover", input=recovery_code)
    # With no systemctl on the path, nothing can reach this machine's own service manager.
    cli("service install", PATH="")
    cli("service uninstall", PATH="")
    cli("stop")
    cli("demo")


def released():
    lines = RELEASED.read_text().splitlines() if RELEASED.exists() else []
    return {place: set(names.split()) for place, names in (line.split(": ") for line in lines)}


if __name__ == "__main__":
    models.fetch(models.DEFAULT_MODEL)
    with tempfile.TemporaryDirectory() as scratch:
        fields = record_results(Path(scratch))
    for place, names in released().items():
        fields[place] |= names
    lines = (f"{place}: {' '.join(sorted(names))}\n" for place, names in fields.items() if names)
    RELEASED.write_text("".join(sorted(lines)))
