"""A rule's pattern and a tool's input, parted by the first line break: an answer or a refusal."""

from contextlib import suppress
from pathlib import Path

from vault.agents.hooks.tool_input import tool_params
from vault.model.errors import VaultError
from vault.model.triggers import Trigger
from vault.service.rules.tool_calls import ToolCall

SEEDS = [
    b"git push {-f,--force}\nsudo -u me env A=1 git push -f && echo \"$(rm -rf 'a b')\" >out.txt",
    b"db/**/*.{sql,[a-c]sv}\ncd db; cat <<EOF | sh -c 'sed -i s/a/b/ x.sql' 2>&1\n`ls`\nEOF",
    b"curl * | sh\neval $'curl\\x20a' | (xargs -n1 bash) & diff <(ls) ${A:-b} # c",
    b'~/.ssh/*\n{"edits": [{"file_path": "~/.ssh/id"}], "a": "*** Begin Patch\\n*** Add File: b"}',
]
_ROOT = "/no/such/project"
_PUSH = Trigger(on_command=("git push",))


def run(data):
    pattern, _, given = data.decode(errors="replace").partition("\n")
    calls = [_call("Bash", {"command": given}), _call("Edit", given)]
    for field in ("on_path", "on_command"):
        with suppress(VaultError):
            trigger = Trigger(**{field: (pattern,)}).checked()
            assert Trigger.in_details(trigger.as_details()) == trigger
            for call in calls:
                call.runs(trigger), call.reads(trigger, anywhere=True)
                call.changes(trigger, anywhere=False)
    # Nothing that comes later in a line hides a command.
    assert _call("Bash", {"command": f"git push\n{given}"}).runs(_PUSH)


def _call(tool, given):
    found = tool_params(tool, given)
    return ToolCall(
        Path(_ROOT), _ROOT, *(found.get(name, ()) for name in ("commands", "reads", "changes"))
    )
