"""What a tool is about to do, in the terms that rules name. None of it is stored."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from vault.model.triggers import Trigger
from vault.model.triggers.patterns import Spelling, matches_command, matches_path
from vault.model.triggers.shell import Command, commands_of

_MOST_FILES = 500
_LONGEST_PATH = 1024

Names = list[str]
"""One file's spellings."""


class ToolCall:
    """`root` is the top of the project's checkout, and `folder` is where the tool runs."""

    def __init__(
        self,
        root: Path | None,
        folder: str,
        lines: Sequence[str] = (),
        reads: Sequence[str] = (),
        changes: Sequence[str] = (),
    ) -> None:
        self._root, self._folder = root, folder
        self._lines, self._reads, self._changes = lines, reads, changes

    def runs(self, trigger: Trigger) -> bool:
        return any(matches_command(pattern, *self._spellings) for pattern in trigger.on_command)

    def reads(self, trigger: Trigger, *, anywhere: bool) -> bool:
        """With `anywhere`, a bare name such as `.env` matches outside the project too."""
        return bool(trigger.on_path) and _any_matches(trigger, self._files[0], anywhere)

    def changes(self, trigger: Trigger, *, anywhere: bool) -> bool:
        return bool(trigger.on_path) and _any_matches(trigger, self._files[1], anywhere)

    @cached_property
    def _commands(self) -> list[Command]:
        return [command for line in self._lines for command in commands_of(line)]

    @cached_property
    def _spellings(self) -> tuple[list[Spelling], str]:
        commands = {
            Spelling.of(words) for command in self._commands for words in command.spellings()
        }
        line = " ".join(
            f"{' '.join(command.spellings()[-1])} {command.operator}" for command in self._commands
        )
        return list(commands), line

    @cached_property
    def _files(self) -> tuple[list[Names], list[Names]]:
        folder = self._folder
        reads = [(folder, path) for path in self._reads]
        changes = [(folder, path) for path in self._changes]
        for command in self._commands:
            read, changed = command.files()
            reads += [(folder, path) for path in read]
            changes += [(folder, path) for path in changed]
            if command.words[:1] in (["cd"], ["pushd"]) and len(command.words) > 1:
                folder = _absolute(folder, command.words[-1])[:_LONGEST_PATH]
        return self._named(reads), self._named(changes)

    def _named(self, files: list[tuple[str, str]]) -> list[Names]:
        plausible = (file for file in dict.fromkeys(files) if len(file[1]) <= _LONGEST_PATH)
        return [self._names(_absolute(*file)) for file in islice(plausible, _MOST_FILES)]

    def _names(self, path: str) -> Names:
        """A link is known both by its own place and by its target's."""
        folder, name = os.path.split(path)
        names = []
        for place in map(
            Path, {path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path)}
        ):
            names.append(place.as_posix())
            if place.is_relative_to(Path.home()):
                names.append(f"~/{place.relative_to(Path.home()).as_posix()}")
            if self._root is None or not place.is_relative_to(self._root):
                names.append(f"../{place.name}")
            elif place != self._root:
                names.append(place.relative_to(self._root).as_posix())
        return names


def _absolute(folder: str, path: str) -> str:
    for variable in ("$HOME/", "${HOME}/", "~/"):
        if path.startswith(variable):
            folder, path = str(Path.home()), path.removeprefix(variable)
    return os.path.normpath(os.path.join(folder, path))


def _any_matches(trigger: Trigger, files: list[Names], anywhere: bool) -> bool:
    names = [name for file in files for name in file if anywhere or not name.startswith("../")]
    return any(matches_path(pattern, names) for pattern in trigger.on_path)
