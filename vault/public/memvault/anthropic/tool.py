"""The tool's commands. They answer in the words of the SDK's own class, which models expect."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar

from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types import beta

from memvault.anthropic.folder import ROOT, Folder, inside
from memvault.client import Client
from memvault.documents import Documents, clear, retrying, to_completion
from memvault.errors import VaultError

Handler = TypeVar("Handler", bound=Callable[..., str])

_FOLDER_BYTES = 4096


def _command(**required: type) -> Callable[[Handler], Handler]:
    """Check the fields, which the SDK does not, and turn a refusal into an error for the model."""

    def decorate(handler: Any) -> Any:
        @wraps(handler)
        def run(tool: Any, command: Any) -> str:
            for name, kind in required.items():
                if not isinstance(getattr(command, name, None), kind):
                    what = "an integer" if kind is int else "a string"
                    raise ToolError(f"`{name}` is required, and must be {what}.")
            try:
                return str(retrying(lambda: handler(tool, command)))
            except VaultError as error:
                raise ToolError(error.message) from error

        return run

    return decorate


class MemvaultMemoryTool(BetaAbstractMemoryTool):
    """Each `name` is a `/memories` of its own, for a program that serves several people."""

    def __init__(
        self,
        client: Client,
        name: str = "default",
        *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._documents = Documents(client)
        self._namespace = ("anthropic-memory", name)

    @_command(path=str)
    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        folder, path = self._folder(), inside(command.path)
        if folder.is_folder(path):
            header = (
                f"Here're the files and directories up to 2 levels deep in {command.path}, "
                "excluding hidden items:"
            )
            top = f"{_size(_FOLDER_BYTES)}\t{command.path}"
            return "\n".join([header, top, *_listing(folder, path)])
        lines = _text(folder, command.path).split("\n")
        first, last = 1, len(lines)
        match command.view_range:
            case [int(start), int(end)]:
                first, last = max(start, 1), last if end == -1 else end
        numbered = _numbered(lines[first - 1 : last], first)
        return f"Here's the content of {command.path} with line numbers:\n{numbered}"

    @_command(path=str, file_text=str)
    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        folder, path = self._folder(), inside(command.path)
        if folder.exists(path):
            raise ToolError(f"{command.path} already exists. Edit it, or delete it first.")
        folder.write(path, command.file_text)
        return f"File created successfully at: {command.path}"

    @_command(path=str, old_str=str, new_str=str)
    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        folder, old = self._folder(), command.old_str
        text = _text(folder, command.path)
        if old not in text:
            raise ToolError(
                f"No replacement was performed, old_str `{old}` did not appear verbatim in "
                f"{command.path}."
            )
        if text.count(old) > 1:
            lines = ", ".join(map(str, _lines_with(text, old)))
            raise ToolError(
                f"No replacement was performed. Multiple occurrences of old_str `{old}` in lines: "
                f"{lines}. Please ensure it is unique"
            )
        edited = text.replace(old, command.new_str)
        folder.write(inside(command.path), edited)
        line = text.count("\n", 0, text.index(old)) + 1
        first = max(line - 2, 1)
        return (
            "The memory file has been edited. Here is the snippet showing the change (with line "
            "numbers):\n" + _numbered(edited.split("\n")[first - 1 : line + 2], first)
        )

    @_command(path=str, insert_line=int, insert_text=str)
    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        folder = self._folder()
        text = _text(folder, command.path)
        lines = text.removesuffix("\n").split("\n") if text else []
        if not 0 <= command.insert_line <= len(lines):
            raise ToolError(
                f"Invalid `insert_line` parameter: {command.insert_line}. It should be within the "
                f"range [0, {len(lines)}]."
            )
        lines.insert(command.insert_line, command.insert_text.rstrip("\n"))
        folder.write(inside(command.path), "\n".join(lines).removesuffix("\n") + "\n")
        return f"The file {command.path} has been edited."

    @_command(path=str)
    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        folder, path = self._folder(), inside(command.path)
        if not path:
            raise ToolError(f"{ROOT} itself cannot be deleted. Delete what is in it.")
        if not folder.exists(path):
            raise ToolError(f"The path {command.path} does not exist")
        folder.remove(path)
        return f"Successfully deleted {command.path}"

    @_command(old_path=str, new_path=str)
    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        folder, old, new = self._folder(), inside(command.old_path), inside(command.new_path)
        if not folder.exists(old):
            raise ToolError(f"The path {command.old_path} does not exist")
        if folder.exists(new):
            raise ToolError(f"{command.new_path} already exists. Choose another name.")
        if not old or new.startswith(f"{old}/"):
            raise ToolError(f"{command.old_path} cannot be moved into itself.")
        folder.rename(old, new)
        return f"Successfully renamed {command.old_path} to {command.new_path}"

    def clear_all_memory(self) -> str:
        self._documents.write([clear(self._namespace)])
        return "All memory cleared"

    def _folder(self) -> Folder:
        return Folder(self._documents, self._namespace)


class AsyncMemvaultMemoryTool(BetaAsyncAbstractMemoryTool):
    """The same tool, for `AsyncAnthropic`."""

    def __init__(
        self,
        client: Client,
        name: str = "default",
        *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._tool = MemvaultMemoryTool(client, name)

    async def _run(self, command: beta.BetaMemoryTool20250818Command) -> Any:
        return await to_completion(self._tool.execute, command)

    view = create = str_replace = insert = delete = rename = _run

    async def clear_all_memory(self) -> str:
        return await to_completion(self._tool.clear_all_memory)


def _text(folder: Folder, path: str) -> str:
    if folder.is_folder(inside(path)):
        raise ToolError(f"{path} is a directory. Name a file in it.")
    if (text := folder.read(inside(path))) is None:
        raise ToolError(f"The path {path} does not exist. Please provide a valid path.")
    return text


def _listing(folder: Folder, path: str) -> Iterable[str]:
    start = path and f"{path}/"
    below = {key: key[len(start) :].rstrip("/") for key in folder.sizes if key.startswith(start)}
    for key in sorted(below, key=lambda key: below[key].split("/")):
        names = below[key].split("/")
        if below[key] and len(names) <= 2 and not any(name.startswith(".") for name in names):
            size = _FOLDER_BYTES if key.endswith("/") else folder.sizes[key]
            yield f"{_size(size)}\t{ROOT}/{key}"


def _size(count: int) -> str:
    power = max(count.bit_length() - 1, 0) // 10
    scaled = count / 1024**power
    return f"{scaled:.{0 if scaled.is_integer() else 1}f}{'BKMG'[power]}"


def _numbered(lines: Iterable[str], first: int) -> str:
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, first))


def _lines_with(text: str, part: str) -> Iterable[int]:
    line, counted, found = 1, 0, text.find(part)
    while found >= 0:
        line, counted = line + text.count("\n", counted, found), found
        yield line
        found = text.find(part, found + 1)
