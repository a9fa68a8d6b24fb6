"""The commands and files in a tool's input, for any client and any tool.

Tools are recognised by their fields, not from a list, so a new tool or an MCP server's is covered.
"""

import json

from vault.agents.hooks.dialects import Json, text_field
from vault.agents.hooks.payload import storable

OUR_TOOLS = (
    "context", "recall", "get", "remember", "update", "forget", "authorize", "use_secret",
)  # fmt: skip
_COMMANDS = ("command", "cmd")
_PATHS = (
    "file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "dirPath",
    "dir_path", "files", "filePaths", "paths", "source", "destination",
)  # fmt: skip
_FOLDERS = ("workdir", "working_directory", "dir_path", "cwd")
_CHANGING = (
    "write", "edit", "create", "replace", "patch", "insert", "delete", "remove", "move", "rename",
)  # fmt: skip
_PATCH = "*** Begin Patch"
_PATCHED = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")
_MOST_PATHS = 500
_COMMAND_CHARS = 30_000


def is_our_tool(name: str) -> bool:
    """Each client joins a server's name to its tool's in a way of its own."""
    return "memvault" in name and name.endswith(OUR_TOOLS)


def tool_params(name: str, given: object) -> Json:
    """Empty if the tool names no command and no file."""
    fields = _as_object(given)
    changes_files = any(word in name.lower() for word in _CHANGING)
    # An editor's `command` is a patch, or a word such as `insert`.
    lines = [] if changes_files else [_command(fields.get(key)) for key in _COMMANDS]
    commands = [part for line in lines for part in _ends(line) if part]
    paths = [] if commands else _paths(fields)
    patches = (text for text in fields.values() if isinstance(text, str) and _PATCH in text[:200])
    patched = [
        line.partition(":")[2].strip()
        for patch in patches
        for line in patch.splitlines()
        if line.startswith(_PATCHED)
    ]
    params: dict[str, list[str]] = {
        "commands": commands,
        "reads": [] if changes_files else paths,
        "changes": patched + (paths if changes_files else []),
    }
    found: Json = {
        name: [storable(text) for text in texts[:_MOST_PATHS]]
        for name, texts in params.items()
        if texts
    }
    if commands and (folder := next(filter(None, (text_field(fields, k) for k in _FOLDERS)), "")):
        found["folder"] = storable(folder)
    return found


def _as_object(given: object) -> Json:
    if isinstance(given, str) and given.startswith("{"):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return {}
    return given if isinstance(given, dict) else {"input": given}


def _command(value: object) -> str:
    if isinstance(value, list):
        return " ".join("'" + str(word).replace("'", "'\\''") + "'" for word in value)
    return value if isinstance(value, str) else ""


def _ends(command: str) -> list[str]:
    """The middle of a huge command is data, and would take too long to read."""
    if len(command) <= 2 * _COMMAND_CHARS:
        return [command]
    last = command[-_COMMAND_CHARS:]
    return [command[:_COMMAND_CHARS], last, last.rstrip().rpartition("\n")[2][-2000:]]


def _paths(fields: Json) -> list[str]:
    """Also those in a list of edits."""
    lists = (value for value in fields.values() if isinstance(value, list))
    holders = [fields, *(item for items in lists for item in items if isinstance(item, dict))]
    values = [holder[key] for holder in holders for key in _PATHS if key in holder]
    flat = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [path for path in flat if isinstance(path, str) and 0 < len(path) <= 4096]
