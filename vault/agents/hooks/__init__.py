"""`memvault hook CLIENT`: what a client runs at each moment of a conversation.

It stands in front of every prompt, so it imports little, makes one call, and whatever goes wrong
ends in time with status 0 and an answer that the client accepts. (Status 2, which argument
parsers use, would reject the user's prompt.)
"""

import json
import os
import sys

from memvault.errors import VaultError
from memvault.system.deadline import OutOfTime, run_within
from vault.agents.hooks.dialects import DIALECTS, Json
from vault.agents.hooks.hook import Hook

DEADLINE_SECONDS = 1.5

_HELP = """\
usage: memvault hook CLIENT [--agent NAME] [--home DIR]

Answer one lifecycle event of claude-code, codex, gemini, cursor, copilot, vscode, opencode or
openclaw. The client sends it as JSON on standard input; `memvault connect CLIENT` sets that up.

The hook briefs a conversation, adds relevant history to a prompt, captures what the user and
the assistant say, applies your rules before a tool runs, and leaves a handoff of open work. It
always exits 0, within two seconds.

options:
  --agent NAME  the agent to act as (default: the client's name)
  --home DIR    the vault's folder (default: MEMVAULT_HOME)
  --plugin      for Claude Code's plugin: do nothing if `connect` has set up the same hook
  --json        no effect: the output is always JSON

After a prompt that starts with `memvault off`, or with MEMVAULT_TEMPORARY=1, the conversation
reads and stores nothing."""


def main(argv: list[str]) -> int:
    if "--help" in argv or "-h" in argv:
        print(_HELP)
        return 0
    names, options = _read_arguments(argv)
    if len(names) != 1 or names[0] not in DIALECTS:
        print(_HELP.partition("\n")[0], file=sys.stderr)
        print(
            f"CLIENT is one of {', '.join(dict.fromkeys(d.names[0] for d in DIALECTS.values()))}.",
            file=sys.stderr,
        )
        _write({})
        return 0
    _write(_answer_in_time(Hook(names[0], options, DEADLINE_SECONDS)))
    os._exit(0)  # The client waits for our exit, and nothing is left to flush or clean up.


def _answer_in_time(hook: Hook) -> Json | None:
    try:
        return run_within(DEADLINE_SECONDS, hook.run)
    except OutOfTime:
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
        elif word == "--plugin":
            options[word] = ""
        elif word != "--json":
            names.append(word.lower())
    return names, options


def _write(output: Json | None) -> None:
    if output is None:
        return
    try:
        with open(1, "wb", closefd=False) as stream:
            stream.write(json.dumps(output, ensure_ascii=False).encode("utf-8", "replace") + b"\n")
    except OSError:
        pass  # The client has stopped listening.
