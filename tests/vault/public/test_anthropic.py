import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from memvault.anthropic import AsyncMemvaultMemoryTool, MemvaultMemoryTool

NOTES = "/memories/notes.md"


@pytest.fixture
def tool(shared_vault, request):
    return MemvaultMemoryTool(shared_vault.agent(), request.node.name)


def random_command(chance):
    def path():
        names = chance.choices(["a", "b.md", "a-b", ".h", "é"], [6, 4, 1, 1, 1], k=3)
        depth = chance.choice([0, 1, 1, 1, 2, 2, 2, 3])
        return "/".join(["/memories", *names[:depth]]) + chance.choice(["", "", "", "/"])

    def text(most):
        parts = ["tea", "x", "\n", "\n", "\r\n", "\t", "🧭", "aa", "long " * 300]
        return "".join(chance.choices(parts, k=chance.randint(0, most)))

    lines = chance.choice([None, [chance.randint(-1, 4), chance.randint(-2, 6)]])
    commands = [
        {"command": "view", "path": path(), "view_range": lines},
        {"command": "create", "path": path(), "file_text": text(12)},
        {"command": "str_replace", "path": path(), "old_str": text(2), "new_str": text(3)},
        {"command": "insert", "path": path(), "insert_line": chance.randint(-1, 3)}
        | {"insert_text": text(3)},
        {"command": "delete", "path": path()},
        {"command": "rename", "old_path": path(), "new_path": path()},
    ]
    return chance.choices(commands, [4, 3, 6, 3, 2, 1])[0]


def outcome(tool, command):
    try:
        # A folder's size is the file system's own affair.
        return re.sub(r"(?m)^\S+(?=\t/memories.*/$)|(?<=items:\n)\S+", "", tool.call(command))
    except ToolError as error:
        return str(error) if str(error).startswith(("No replacement", "Invalid")) else "refused"


@pytest.mark.parametrize("seed", range(4))
def test_the_tool_agrees_with_the_reference(tool, tmp_path, seed):
    chance, reference = random.Random(seed), BetaLocalFilesystemMemoryTool(str(tmp_path))
    succeeded = set()
    for _ in range(500):
        command = random_command(chance)
        expected = outcome(reference, command)
        assert outcome(tool, command) == expected, command
        if not expected.startswith(("refused", "No replacement", "Invalid")):
            succeeded.add(command["command"])
    assert len(succeeded) == 6
    assert tool.clear_all_memory() == reference.clear_all_memory()
    root = {"command": "view", "path": "/memories"}
    assert outcome(tool, root) == outcome(reference, root)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ({"command": "create", "path": "/memoriesx", "file_text": ""}, "must start with"),
        ({"command": "create", "path": "/memories/a/../../b", "file_text": ""}, "outside"),
        ({"command": "create", "path": "/memories/a\nb", "file_text": ""}, "control character"),
        ({"command": "create", "path": "/memories/" + "a" * 5000, "file_text": ""}, "limit"),
        ({"command": "create", "path": "/memories/a", "file_text": "\ud83e"}, "Unicode"),
        ({"command": "str_replace", "path": NOTES, "old_str": "tea"}, "`new_str` is required"),
        ({"command": "insert", "path": NOTES, "insert_text": "x"}, "must be an integer"),
        ({"command": "delete", "path": "/memories/."}, "cannot be deleted"),
        ({"command": "view"}, "`path` is required"),
    ],
)
def test_a_bad_command_is_an_error_for_the_model_and_changes_nothing(tool, command, cause):
    tool.call({"command": "create", "path": NOTES, "file_text": "tea"})
    with pytest.raises(ToolError, match=cause):
        tool.call(command)
    assert tool.call({"command": "view", "path": "/memories"}).endswith(f"ies\n3B\t{NOTES}")


def test_edits_from_several_programs_are_all_kept(shared_vault):
    tools = [MemvaultMemoryTool(shared_vault.agent(), "crowded") for _ in range(3)]
    tools[0].call({"command": "create", "path": NOTES, "file_text": ""})

    def insert(number):
        line = {"insert_line": 0, "insert_text": f"line-{number}"}
        tools[number % 3].call({"command": "insert", "path": NOTES, **line})

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(insert, range(30)))
    assert tools[0].call({"command": "view", "path": NOTES}).count("line-") == 30


async def test_the_async_tool_shares_the_files(shared_vault):
    client = shared_vault.agent()
    create = {"command": "create", "path": NOTES, "file_text": "tea"}
    await AsyncMemvaultMemoryTool(client, "both").call(create)
    assert MemvaultMemoryTool(client, "both").call({"command": "view", "path": NOTES})[-3:] == "tea"
