"""`memvault hook CLIENT`: what a client runs at each moment of a conversation.

It stands in front of every prompt, so it imports little, makes one call, and whatever goes wrong
ends in time with status 0 and an answer that the client accepts. (Status 2, which argument
parsers use, would reject the user's prompt.)
"""

import gc
import json
import signal
import sys
import time

from memvault.client import Client
from memvault.errors import VaultError
from memvault.home import Home
from vault.agents.environment import is_temporary
from vault.agents.hooks.dialects import DIALECTS, Dialect, Json, text_field
from vault.agents.hooks.payload import event_params, read_payload

DEADLINE_SECONDS = 1.5

_HELP = """\
usage: memvault hook CLIENT [--agent NAME] [--home DIR]

Answer one lifecycle event of claude-code, codex, gemini or cursor. The client sends the event
as JSON on standard input; `memvault connect CLIENT` sets that up.

The hook briefs a conversation, adds relevant history to a prompt, captures what the user and
the assistant say, and leaves a handoff of open work. It always exits 0, within two seconds.

options:
  --agent NAME  the agent to act as (default: the client's name)
  --home DIR    the vault's folder (default: MEMVAULT_HOME)
  --json        no effect: the output is always JSON

With MEMVAULT_TEMPORARY=1 the conversation reads and stores nothing."""

_TEMPORARY = "Memory is off: this conversation is temporary, so memvault reads and stores nothing."


class _OutOfTime(BaseException):
    """Not an Exception, so that no retry loop swallows it."""


class _Hook:
    def __init__(self, client_name: str, options: dict[str, str]) -> None:
        self.dialect: Dialect = DIALECTS[client_name]
        self.event = self.moment = ""
        self._agents = (
            [options["--agent"]] if "--agent" in options else [client_name, *self.dialect.names]
        )
        self._home = options.get("--home")
        self._deadline = time.time() + DEADLINE_SECONDS

    def run(self) -> Json:
        payload = read_payload()
        self.event = text_field(payload, "hook_event_name")
        if not self.dialect.is_foreign(payload):
            self.moment = self.dialect.moments().get(self.event, "")
        if not self.moment:
            return self.dialect.answer(self.event, "", "")
        if is_temporary():
            return self.without_memory(_TEMPORARY)
        params = event_params(self.dialect, self.moment, payload)
        result = self._connect(payload).call("hook.event", **params, answer_by=self._deadline)
        return self.dialect.answer(self.event, result["context"], result["notice"])

    def without_memory(self, notice: str) -> Json:
        """Said once, at the start: to the person, and to a model that might claim to remember."""
        notice = " ".join(notice.split()) if self.moment == "start" else ""
        return self.dialect.answer(self.event, notice, notice)

    def _connect(self, payload: Json) -> Client:
        home = Home(self._home)
        home.require_vault()
        token = next(filter(None, map(home.agent_token, self._agents)), None)
        if token is None:
            advice = f"Run `memvault connect {self.dialect.names[0]}`."
            raise VaultError("unauthenticated", f"No agent is named {self._agents[0]}. {advice}")
        conversation = text_field(payload, self.dialect.conversation_field)
        return Client(
            token,
            home=home,
            project=self.dialect.folder(payload),
            conversation=conversation or text_field(payload, "session_id") or None,
        )


def main(argv: list[str]) -> int:
    if "--help" in argv or "-h" in argv:
        print(_HELP)
        return 0
    names, options = _read_arguments(argv)
    if len(names) != 1 or names[0] not in DIALECTS:
        print(_HELP.partition("\n")[0], file=sys.stderr)
        print("CLIENT is one of claude-code, codex, gemini and cursor.", file=sys.stderr)
        _write({})
        return 0
    _write(_answer_in_time(_Hook(names[0], options)))
    gc.freeze()  # The client waits for our exit, which need not collect garbage first.
    return 0


def _answer_in_time(hook: _Hook) -> Json:
    def interrupt(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, DEADLINE_SECONDS)
        try:
            return hook.run()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _OutOfTime:
        cause = "It did not answer in time, and will be tried again at the next prompt."
    except VaultError as error:
        if error.code == "paused":
            return hook.without_memory(f"Memory is off. {error.message}")
        cause = error.message
    except Exception as error:  # Only its type is told: its message could hold the user's words.
        cause = f"The hook failed with {type(error).__name__}. Run `memvault doctor`."
    return hook.without_memory(f"Memory is off: memvault is unavailable. {cause}")


def _read_arguments(argv: list[str]) -> tuple[list[str], dict[str, str]]:
    names: list[str] = []
    options: dict[str, str] = {}
    words = iter(argv)
    for word in words:
        option, equals, value = word.partition("=")
        if option in ("--agent", "--home"):
            options[option] = value if equals else next(words, "")
        elif word != "--json":
            names.append(word.lower())
    return names, options


def _write(output: Json) -> None:
    try:
        with open(1, "wb", closefd=False) as stream:
            stream.write(json.dumps(output, ensure_ascii=False).encode("utf-8", "replace") + b"\n")
    except OSError:
        pass  # The client has stopped listening.
