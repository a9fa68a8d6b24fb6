"""The product's main job, on an installed memvault and this system's real keyring.

    python -m tests.systems.main_job before|run|after FOLDER

`before` and `after` play the owner's other laptop, and may run on another system than `run`. The
two share only FOLDER: a sync folder, a clone, bundles and copies of their vaults.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import mcp
import psutil
import pyrage

from memvault import launch
from memvault.system import shell
from tests.support.keyring import NO_KEYRING
from tests.support.pages import decrypted_pages
from tests.support.vaults import MODEL_CACHE, PASSPHRASE, wait_for
from vault.home import Home
from vault.server.owner_client import OwnerClient

MEMVAULT = shell.locate(os.path.join(sysconfig.get_path("scripts"), "memvault"))
REMOTE = "https://git.example/pottery/kiln.git"
FROM_THERE = "The kiln controller listens on port 7411"
FROM_HERE = "Glaze recipes live in the café's recipes folder 配方"
TO_FORGET = "The spare key is under the zanzibar flowerpot"


class Laptop:
    """A vault, and a user's home folder that is not the real one."""

    def __init__(self, vault, user_home, **variables):
        user_home.mkdir(parents=True, exist_ok=True)
        self.home, self.user_home = Home(vault), user_home
        self.owner = OwnerClient(self.home, start=False)
        self.owner.passphrase = PASSPHRASE
        moved = ("MEMVAULT_", "XDG_", "CLAUDE_", "CODEX_", "GEMINI_")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(moved)} | {
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(user_home)),
            "HF_HUB_CACHE": str(MODEL_CACHE),
            "MEMVAULT_HOME": str(vault),
            "MEMVAULT_PASSPHRASE": PASSPHRASE,
            "MEMVAULT_DEBUG": "1",
            **variables,
        }
        # As a client starts its hooks and servers: only the keyring can unlock the vault.
        self.bare = {k: v for k, v in self.environment.items() if not k.startswith("MEMVAULT_")}

    def cli(self, *arguments, input="", cwd=None):
        command = [MEMVAULT, *map(str, arguments)]
        command.insert(command.index("--") if "--" in command else len(command), "--json")
        return json.loads(succeed(command, input.encode(), cwd or self.user_home, self.environment))

    def records(self, **wanted):
        return {record["text"]: record for record in self.owner.call("list", **wanted)["items"]}

    def settings(self, name):
        return json.loads((self.user_home / name).read_bytes())

    def hook(self, event, project, **fields):
        """Runs the line that `connect` wrote through a shell, with a BOM before its input."""
        line = self.settings(".claude/settings.json")["hooks"][event][0]["hooks"][0]["command"]
        payload = {"hook_event_name": event, "session_id": "one", "cwd": str(project), **fields}
        given = json.dumps(payload, ensure_ascii=False).encode("utf-8-sig")
        return succeed(line, given, project, self.bare, shell=True).decode()

    def mcp_client(self, settings_file, project):
        entry = self.settings(settings_file)["mcpServers"]["memvault"]
        command, arguments = entry["command"], entry["args"]
        return mcp.Client(
            mcp.StdioServerParameters(command=command, args=arguments, cwd=project, env=self.bare)
        )

    def stop(self):
        self.owner.close()
        if launch.is_running(self.home):
            self.cli("stop")


def succeed(command, given, folder, environment, **options):
    done = subprocess.run(
        command, input=given, cwd=folder, env=environment, capture_output=True, **options
    )
    assert done.returncode == 0, (command, done.stdout, done.stderr.decode(errors="replace"))
    return done.stdout


@contextmanager
def step(name):
    began = time.monotonic()
    yield
    print(f"ok  {name} ({time.monotonic() - began:.0f} s)", flush=True)


@contextmanager
def laptop(vault, user_home, **variables):
    opened = Laptop(vault, user_home, **variables)
    try:
        yield opened
    except BaseException:
        with suppress(OSError):
            print(opened.home.log.read_text("utf-8"))
        raise
    finally:
        opened.stop()


def other_laptop(shared, vault="other-vault"):
    return laptop(shared / vault, shared / "other-home", **NO_KEYRING)


async def tool(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


def before(shared):
    for clone in ("kiln", "Kiln clone é"):
        subprocess.run(["git", "init", "-q", shared / clone], check=True)
        subprocess.run(["git", "-C", shared / clone, "remote", "add", "origin", REMOTE], check=True)
    with step("the other laptop shares a folder"), other_laptop(shared) as other:
        other.cli("init", "--no-keyring", "--no-model")
        other.cli("remember", FROM_THERE, "--project", shared / "kiln")
        other.cli("remember", TO_FORGET)
        (shared / "code").write_text(other.cli("sync", "init", shared / "sync")["code"], "ascii")
        key = pyrage.x25519.Identity.generate()
        (shared / "age.key").write_text(str(key), "ascii")
        (shared / "age.public").write_text(str(key.to_public()), "ascii")
    shutil.copytree(shared / "other-vault", shared / "copy-from-there")


def run(shared):
    scratch = Path(tempfile.mkdtemp()).resolve()
    keychains = Path.home() / "Library" / "Keychains"
    with laptop(scratch / "vault", scratch / "José Ñ") as here:
        if keychains.is_dir():  # macOS finds the keychain through HOME.
            (here.user_home / "Library").mkdir()
            (here.user_home / "Library" / "Keychains").symlink_to(keychains)
        project = shared / "Kiln clone é"
        with step("init with the keyring, and setup"):
            code = here.cli("init")["recovery_code"]
            (shared / "recovery").write_text(code, "ascii")
            clients = ("--client", "claude-code", "--client", "gemini")
            here.cli("setup", "--yes", *clients, "--backup", shared / "backups")
            installed = here.settings(".claude/settings.json")
            here.cli("connect", "claude-code", "--yes")
            assert here.settings(".claude/settings.json") == installed
        with step("sync from the other laptop, into the same project"):
            here.cli("sync", "join", shared / "sync", input=(shared / "code").read_text("ascii"))
            assert here.records()[FROM_THERE]["project"] == "kiln"
        with step("two MCP clients, and search by meaning"):
            asyncio.run(two_clients(here, project))
        with step("hooks"):
            use_hooks(here, project)
        with step("a credential longer than one entry, whose command dies with the daemon"):
            command = start_endless_command(here, scratch)
        with step("a kill, and a restart by a hook with the keyring alone"):
            psutil.Process(here.owner.call("status")["pid"]).kill()
            command.wait(30)
            assert launch.wait_until_stopped(here.home)
            wait_for(lambda: "7411" in here.hook("SessionStart", project, source="clear"), 120)
            assert FROM_HERE in here.records()
        with step("a backup"):
            here.cli("backup", "now")
        with step("import, the mirror, and a forget that leaves nothing on the decrypted pages"):
            import_mirror_and_forget(here, scratch)
        with step("the terminal UI"):
            asyncio.run(look_at_tui(here))
        with step("export, check and repair"):
            recipient = (shared / "age.public").read_text("ascii")
            here.cli("export", shared / "from-here.memvault", "--recipient", recipient)
            assert here.cli("check", "--repair")["ok"]
            here.cli("sync", "now")
            here.owner.call("secret.remove", name="long")
            here.cli("key", "keyring", "--off")
    shutil.copytree(scratch / "vault", shared / "copy-from-here")
    with step("the other vault opens here"), other_laptop(shared, "copy-from-there") as copy:
        assert copy.cli("check")["ok"]
        assert FROM_THERE in copy.records()
    shutil.rmtree(scratch)


async def two_clients(here, project):
    async with (
        here.mcp_client(".claude.json", project) as claude,
        here.mcp_client(".gemini/settings.json", project) as gemini,
    ):
        await tool(claude, "remember", text=FROM_HERE)
        assert FROM_THERE in await tool(gemini, "recall", query="controller port")
        wait_for(lambda: here.owner.call("status")["index"]["pending"] == 0, 120, pause=0.2)
        assert here.owner.call("status")["index"]["model"]
        assert FROM_HERE in await tool(gemini, "recall", query="cookbook directory")
    assert here.records()[FROM_HERE]["project"] == "kiln"


def use_hooks(here, project):
    # On a slow machine a hook may give up at its deadline, so each is tried until it is in time.
    wait_for(lambda: "7411" in here.hook("SessionStart", project, source="clear"), 120)
    said = "We always fire stoneware at 1240 °C in this project."

    def is_captured():
        here.hook("UserPromptSubmit", project, prompt=said, prompt_id="1")
        return said in here.records(kind="turn")

    wait_for(is_captured, 120)
    rule = {"kind": "instruction", "scope": "global", "on_path": ["glazes/**"]}
    here.owner.call("remember", text="Weigh each glaze twice", **rule)
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project / "glazes" / "blue.md")}}
    wait_for(lambda: "glaze twice" in here.hook("PreToolUse", project, **edit), 120)


def start_endless_command(here, scratch):
    value = "é" + os.urandom(3000).hex()
    here.cli("secret", "set", "long", input=value)
    measure = "import os; print(len(os.environ['LONG']))"
    measured = here.cli("secret", "run", "long", "--", sys.executable, "-c", measure)
    assert measured["stdout"].strip() == str(len(value))
    endless = "import os, time; print(os.getpid(), file=open('pid', 'w')); time.sleep(900)"
    subprocess.Popen(
        [MEMVAULT, "secret", "run", "long", "--", sys.executable, "-c", endless],
        cwd=scratch,
        env=here.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    file = scratch / "pid"
    return psutil.Process(int(wait_for(lambda: file.exists() and file.read_bytes(), 120)))


def import_mirror_and_forget(here, scratch):
    notes = scratch / "notes" / "Töpferei" / "clay.md"
    notes.parent.mkdir(parents=True)
    notes.write_bytes("- The clay comes from Höhr-Grenzhausen\r\n".encode("utf-8-sig"))
    here.cli("import", scratch / "notes", "--yes")
    assert "The clay comes from Höhr-Grenzhausen" in here.records()
    here.cli("mirror", scratch / "mirror")

    def everywhere():
        mirrored = [path.read_bytes() for path in (scratch / "mirror").rglob("*.md")]
        return [b"zanzibar" in content for content in (decrypted_pages(here), b"".join(mirrored))]

    assert all(everywhere())
    here.cli("forget", here.records()[TO_FORGET]["id"], "--yes")
    assert not any(everywhere())


async def look_at_tui(here):
    from tests.tui.driver import opened

    async with opened(here.home, size=(140, 40), passphrase=PASSPHRASE) as ui:
        await ui.see("port 7411")


def after(shared):
    with step("sync brings the memory and the forgetting back"), other_laptop(shared) as other:
        other.cli("sync", "now")
        assert other.records()[FROM_HERE]["project"] == "kiln"
        assert b"zanzibar" not in decrypted_pages(other)
    with (
        step("the vault opens on the other laptop"),
        other_laptop(shared, "copy-from-here") as copy,
    ):
        assert copy.cli("check")["ok"]
        assert FROM_HERE in copy.records()
    with step("so does the bundle"), other_laptop(shared, "restored") as restored:
        restored.cli("init", "--no-keyring", "--no-model")
        bundle, key = shared / "from-here.memvault", shared / "age.key"
        restored.cli("import", bundle, "--own", "--identity", key, "--yes")
        assert FROM_HERE in restored.records()
    with step("and each backup, less what was forgotten"), other_laptop(shared, "new") as new:
        new.cli("init", "--no-keyring", "--no-model")
        for backup in (shared / "backups").glob("*.age"):
            code = (shared / "recovery").read_text("ascii")
            new.cli("backup", "restore", backup, "--yes", input=code)
        assert FROM_HERE in new.records() and TO_FORGET not in new.records()


if __name__ == "__main__":
    {"before": before, "run": run, "after": after}[sys.argv[1]](Path(sys.argv[2]).resolve())
