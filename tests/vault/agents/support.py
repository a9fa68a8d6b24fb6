"""Stand where a client stands: on the pipes of the installed `mcp` and `hook` commands."""

import json
import subprocess
from itertools import count

from tests.support.vaults import MEMVAULT

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def scrubbed(vault):
    """What a client passes on: nothing of ours."""
    return {k: v for k, v in vault.environment.items() if not k.startswith("MEMVAULT_")}


def bridge_command(vault, agent, *options):
    return [MEMVAULT, "mcp", "--agent", agent, "--home", str(vault.home.folder), *options]


def request(number, method, **params):
    message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
    return json.dumps(message, ensure_ascii=False).encode() + b"\n"


HANDSHAKE = (
    request(0, "initialize", **HELLO) + b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n'
)


class RawBridge:
    """One `memvault mcp` process, spoken to line by line."""

    def __init__(self, vault, agent, *options, cwd=None, **variables):
        self.process = subprocess.Popen(
            bridge_command(vault, agent, *options),
            env=scrubbed(vault) | variables,
            cwd=cwd or vault.user_home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._numbers = count(1)
        self.greeting = self.exchange(HANDSHAKE)["result"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=30)

    def exchange(self, line):
        self.process.stdin.write(line)
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        return self.exchange(request(next(self._numbers), method, **params))["result"]

    def call(self, tool, /, **arguments):
        text = self._text(tool, arguments, fails=False)
        return text if tool == "context" else json.loads(text)

    def refusal(self, tool, /, **arguments):
        return self._text(tool, arguments, fails=True)

    def _text(self, tool, arguments, fails):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        (block,) = result["content"]
        assert result["isError"] is fails, block
        return block["text"]


_EVENTS = {
    "claude-code": ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"),
    "codex": ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"),
    "gemini": ("SessionStart", "BeforeAgent", "AfterAgent", "PreCompress", "SessionEnd"),
    "cursor": (
        "sessionStart", "beforeSubmitPrompt", "afterAgentResponse", "preCompact", "sessionEnd",
    ),
}  # fmt: skip
_TOOL_EVENTS = {"gemini": "BeforeTool", "cursor": "preToolUse"}
_REPLY_FIELDS = {"gemini": "prompt_response", "cursor": "text"}
_SESSIONS = count(1)

HOOKED_CLIENTS = tuple(_EVENTS)
MOMENTS = ("start", "prompt", "reply", "compact", "end")


class Session:
    """One conversation, sent to the hook as its client words it."""

    def __init__(self, vault, client, folder, **variables):
        self.id = f"session-{next(_SESSIONS)}"
        self.command = [MEMVAULT, "hook", client, "--home", str(vault.home.folder)]
        self.environment = scrubbed(vault) | variables
        self._client, self._folder = client, str(folder)
        folder.mkdir(parents=True, exist_ok=True)

    def payload(self, moment, **fields):
        event = {
            "hook_event_name": _EVENTS.get(self._client, _EVENTS["codex"])[MOMENTS.index(moment)]
        }
        if self._client != "cursor":
            return json.dumps({**event, "session_id": self.id, "cwd": self._folder, **fields})
        place = {"conversation_id": self.id, "workspace_roots": [self._folder]}
        return json.dumps({**event, **place, "cursor_version": "3.20", **fields})

    def send(self, moment, **fields):
        return self.send_bytes(self.payload(moment, **fields).encode())

    def send_bytes(self, payload):
        done = subprocess.run(
            self.command, input=payload, env=self.environment, capture_output=True, timeout=30
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else None

    def start(self, source="startup"):
        return context_in(self.send("start", source=source))

    def prompt(self, text, **fields):
        return context_in(self.send("prompt", prompt=text, **fields))

    def tool(self, name, given, **fields):
        """The answer before a tool, or None for no output."""
        payload = json.loads(self.payload("start", tool_name=name, tool_input=given, **fields))
        payload["hook_event_name"] = _TOOL_EVENTS.get(self._client, "PreToolUse")
        return self.send_bytes(json.dumps(payload).encode())

    def reply(self, text, **fields):
        field = _REPLY_FIELDS.get(self._client, "last_assistant_message")
        assert self.send("reply", **{field: text}, **fields) == {}


def context_in(output):
    specific = output.get("hookSpecificOutput", {})
    fields = ("additionalContext", "additional_context", "context")
    return next(filter(None, map((output | specific).get, fields)), "")
