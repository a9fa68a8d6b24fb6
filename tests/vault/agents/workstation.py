"""The vendors' own programs: logged out, in a temporary home folder, with no network."""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import chain, cycle, repeat
from pathlib import Path

from tests.support.programs import missing, require
from tests.support.vaults import MEMVAULT, wait_for
from tests.vault.agents import scripted_model
from tests.vault.agents.scripted_model import REPLY, URL

KEY = "not-a-key"
VARIABLES = {
    "LANG": "C.UTF-8",
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_AUTH_TOKEN": KEY,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "ENABLE_TOOL_SEARCH": "false",
    "GOOGLE_GEMINI_BASE_URL": URL,
    "GEMINI_API_KEY": KEY,
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "COPILOT_OFFLINE": "true",
    "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
    "COPILOT_MODEL": "scripted",
    "OPENCODE_DISABLE_MODELS_FETCH": "true",
    "OPENCODE_DISABLE_AUTOUPDATE": "true",
    "npm_config_offline": "true",
}
# Codex's first flag stands in for the approval that a user gives in /hooks.
HEADLESS = {
    "claude-code": ["claude", "--allowedTools=Bash,Edit,Read,Write,Agent", "-p"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust", "--skip-git-repo-check"],
    "gemini": ["gemini", "--model", "gemini-2.5-flash", "--yolo", "-p"],
    "copilot": ["copilot", "--allow-all-tools", "-p"],
    "opencode": ["opencode", "run"],
    "openclaw": ["openclaw", "agent", "--local", "--session-key", "agent:main:main", "--message"],
}


def users_own_settings(folder):
    """What a user who has run each client once, and trusts `folder`, would have."""
    model = {"id": "scripted", "name": "scripted"}
    provider = {"baseUrl": f"{URL}/v1", "apiKey": KEY, "api": "openai-completions"}
    return {
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "projects": {folder: {"hasTrustDialogAccepted": True}},
        },
        ".gemini/settings.json": (
            '{\n  // Mine\n  "security": {"auth": {"selectedType": "gemini-api-key"}},\n'
            '  "privacy": {"usageStatisticsEnabled": false}\n}\n'
        ),
        ".codex/config.toml": (
            'model_provider = "scripted"\nmodel = "scripted"\nsandbox_mode = "danger-full-access"\n'
            "check_for_update_on_startup = false\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{URL}"\n'
            f'[projects."{folder}"]\ntrust_level = "trusted"\n'
        ),
        ".copilot/config.json": {"trusted_folders": [folder]},
        ".config/opencode/opencode.json": {
            "model": "scripted/scripted",
            "provider": {
                "scripted": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": f"{URL}/v1"},
                    "models": {"scripted": {}},
                }
            },
        },
        ".openclaw/openclaw.json": {
            "agents": {"defaults": {"model": "scripted/scripted", "workspace": folder}},
            "plugins": {"allow": ["memvault"], "slots": {"memory": "none"}},  # For a quick start.
            "models": {"providers": {"scripted": {**provider, "models": [model]}}},
        },
    }


class Workstation:
    def __init__(self, vault, scratch):
        self.vault, self.folder, self._model = vault, scratch / "pottery", scratch / "model"
        self.folder.mkdir()
        self._model.mkdir()
        self._offline = [require("unshare"), "--net", *(["--map-root-user"] if os.getuid() else [])]
        if subprocess.run([*self._offline, "true"], capture_output=True).returncode:
            missing("this user may not make a network namespace")
        path = os.pathsep.join([str(Path(MEMVAULT).parent), os.environ["PATH"]])
        self.environment = VARIABLES | {"HOME": str(vault.user_home), "PATH": path}
        for name, content in users_own_settings(str(self.folder)).items():
            file = vault.user_home / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    @property
    def requests(self):
        """What the model has been sent since the last command began."""
        return (self._model / "requests").read_text().splitlines()

    def run(self, program, *arguments, calls=(), **variables):
        """Returns its output. The model makes `calls`, each a tool's name and arguments."""
        with self._started([require(program), *arguments], calls, **variables) as process:
            output = process.communicate(timeout=200)[0]
        assert process.returncode == 0, output
        return output

    def ask(self, client, prompt, *calls):
        output = self.run(*HEADLESS[client], prompt, calls=calls)
        assert REPLY in output and (self._model / "calls.json").read_text() == "[]", output

    @contextmanager
    def terminal(self, program, *arguments, calls=(), **variables):
        """The client as a person runs it. tmux's socket is a file, which we can reach."""
        tmux = [require("tmux"), "-S", str(self._model / "tmux"), "-f", os.devnull]
        command = shlex.join([require(program), *arguments])
        (self._model / "tmux").unlink(missing_ok=True)
        with self._started([*tmux, "-D"], calls, **variables) as server:
            try:
                wait_for((self._model / "tmux").exists)
                terminal = Terminal(tmux, self)
                terminal.tmux("new", "-d", "-x", "150", "-y", "50", "-c", self.folder, command)
                yield terminal
            finally:
                subprocess.run([*tmux, "kill-server"], capture_output=True)
                server.wait(30)

    def _started(self, command, calls, **variables):
        (self._model / "requests").write_text("")
        (self._model / "calls.json").write_text(json.dumps(calls))
        return subprocess.Popen(
            [*self._offline, sys.executable, scripted_model.__file__, self._model, *command],
            env=self.environment | variables,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )


class Terminal:
    def __init__(self, tmux, station):
        self._tmux, self._station, self._environment = tmux, station, station.environment

    def tmux(self, *arguments):
        command = [*self._tmux, *arguments]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def expect(self, text):
        self.until(lambda: text in self.screen())

    def until(self, condition):
        try:
            wait_for(condition, 60, pause=0.2)
        except AssertionError:
            raise AssertionError(f"It did not happen. The screen:\n{self.screen()}") from None

    def type(self, line, then=None):
        """Submit a line, until `then` holds or, by default, until the model has been sent it.

        A client that is still starting drops keys, and takes a quick Enter for part of a paste.
        """
        retyped = chain([("-l", line)], cycle([("C-u",), ("-l", line)]))
        self._press(retyped, lambda: line in self.screen(), seconds=5)
        self._press(repeat(("Enter",)), then or (lambda: self._was_sent(line)), seconds=2)

    def command(self, line):
        """Submit a slash command that clears the screen or opens another."""
        self.type(line, then=lambda: line not in self.screen())

    def answer(self, dialog, key):
        """Close the dialog that shows this text. One that has only just opened ignores keys."""
        self.expect(dialog)
        self._press(repeat((key,)), lambda: dialog not in self.screen(), seconds=5)

    def paste(self, text):
        self.tmux("set-buffer", text)
        self.tmux("paste-buffer", "-p")
        self.expect("Pasted text")

    def _was_sent(self, line):
        return any(line in request for request in self._station.requests)

    def _press(self, keys, condition, seconds):
        due = 0

        def has_worked():
            nonlocal due
            if due and condition():
                return True
            if time.monotonic() > due:
                self.tmux("send-keys", *next(keys))
                due = time.monotonic() + seconds
            return False

        self.until(has_worked)
