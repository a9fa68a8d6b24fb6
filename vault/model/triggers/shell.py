"""The commands of a shell line, and the files that they name.

Nothing is run or expanded, and any text is accepted: what does not parse is read as far as it
goes. `shlex` would not do, since it knows neither here-documents nor `$(…)` inside quotes.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from vault.model.patterns import pattern

_DEEPEST = 20
_MOST_WRAPPERS = 8

_TOKEN = pattern(
    r"""(?P<space>(?:[ \t\r]|\\\n)+)
      | (?P<heredoc><<-?[ \t]*\\?(?P<mark>['"]?)(?P<delimiter>[\w.-]+)(?P=mark))
      | (?P<opening>\$\(|[<>]\(|\(|`)
      | (?P<closing>\))
      | (?P<redirect>&>>?|>[>|&]?|<<<|<[&>]?)
      | (?P<operator>\|\||&&|\|&?|[;&\n])
      | \$?'(?P<quoted>[^']*)'?
      | (?P<double>")
      | \\(?P<escaped>.)
      | (?P<plain>[^ \t\r\n'"\\`$()<>|&;]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_DOUBLE_QUOTES = pattern(
    r"""(?P<opening>\$\(|`) | (?P<double>") | \\(?P<escaped>["\\$`]) | (?P<plain>[^"\\`$]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = pattern(r"\w+=")
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
# Programs that run the rest of their arguments, each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g"), "doas": ("-u",), "env": ("-u", "-C"), "exec": (), "command": (),
    "time": (), "nohup": (), "nice": ("-n",), "timeout": ("-s", "-k"), "stdbuf": (),
    "watch": ("-n",), "xargs": ("-n", "-I", "-P", "-L", "-d"),
}  # fmt: skip
_CHANGE_ALL = {"rm", "rmdir", "mv", "tee", "touch", "truncate", "chmod", "unlink", "shred"}
_CHANGE_LAST = {"cp", "ln", "install", "rsync"}
_NAME_NO_FILES = {"echo", "printf", "cd"}


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    operator: str = ";"
    """What follows it."""

    def spellings(self) -> list[list[str]]:
        """As written, then with each wrapper taken off: `sudo /bin/rm x` is also `rm x`."""
        words, found = self.words, [self.words]
        for _ in range(_MOST_WRAPPERS):
            inner = _unwrapped(words)
            if not inner or inner == words:
                break
            found.append(words := inner)
        return found

    def files(self) -> tuple[list[str], list[str]]:
        """The words that name what it may read, and those that name what it changes."""
        program, *arguments = self.spellings()[-1] or [""]
        if program == "git" and arguments[:1] in (["rm"], ["mv"]):
            program, *arguments = arguments
        operands = [word for word in arguments if not word.startswith("-")]
        in_place = program in ("sed", "perl") and any(
            re.match(r"-[a-zA-Z]{0,3}i|--in-place", word) for word in arguments
        )
        changed = operands if in_place or program in _CHANGE_ALL else []
        if program in _CHANGE_LAST:
            changed = operands[-1:]
        # A bare word is more often a subcommand than a file, as in `npm run build`.
        named = [word for word in operands if "/" in word or "." in word]
        return self.inputs + ([] if program in _NAME_NO_FILES else named), self.outputs + changed


def commands_of(line: str, depth: int = 0) -> list[Command]:
    """In order, with those inside `$(…)`, `sh -c '…'` and `eval`."""
    scanner = _Scanner(line, depth)
    scanner.read(depth, closer=None)
    return [command for found in scanner.commands for command in _with_scripts(found, depth)]


class _Scanner:
    def __init__(self, text: str, depth: int) -> None:
        self.commands: list[Command] = []
        self._text, self._position, self._depth = text, 0, depth
        self._heredocs: list[tuple[str, Command]] = []

    def read(self, depth: int, closer: str | None) -> None:
        """Read commands up to `closer`, or the end."""
        command, in_quotes = Command(), False
        pieces: list[str] = []
        destination = command.words
        while token := self._next(in_quotes):
            kind, text = token.lastgroup or "", token[0]
            if text == closer and not in_quotes:
                break
            if kind == "plain" and text.startswith("#") and not (pieces or in_quotes):
                self._skip_comment()
            elif kind in ("plain", "quoted", "escaped"):
                pieces.append(token[kind])
            elif kind == "double":
                in_quotes = not in_quotes
                pieces.append("")
            elif kind == "opening":
                if depth < _DEEPEST:
                    self.read(depth + 1, closer="`" if text == "`" else ")")
            else:
                if pieces and not (kind == "redirect" and "".join(pieces).isdigit()):
                    destination.append("".join(pieces))
                    destination = command.words
                pieces = []
                if kind == "heredoc":
                    self._heredocs.append((token["delimiter"], command))
                elif kind == "redirect":
                    files = command.outputs if ">" in text else command.inputs
                    destination = [] if text in (">&", "<&", "<<<") else files
                elif kind != "space":
                    self._finish(command, text)
                    command = Command()
                    destination = command.words
                    if text == "\n":
                        self._read_heredocs()
        if pieces:
            destination.append("".join(pieces))
        self._finish(command, ";")

    def _next(self, in_quotes: bool) -> re.Match[str] | None:
        token = (_IN_DOUBLE_QUOTES if in_quotes else _TOKEN).match(self._text, self._position)
        if token:
            self._position = token.end()
        return token

    def _finish(self, command: Command, operator: str) -> None:
        if command.words or command.inputs or command.outputs:
            command.operator = operator if operator in ("|", "||", "&&") else ";"
            self.commands.append(command)

    def _skip_comment(self) -> None:
        end = self._text.find("\n", self._position)
        self._position = len(self._text) if end < 0 else end

    def _read_heredocs(self) -> None:
        """A here-document is data, such as a commit message, unless a shell reads it."""
        waiting, self._heredocs = self._heredocs, []
        for delimiter, command in waiting:
            ending = pattern(rf"^\t*{re.escape(delimiter)}\r?$|\Z", re.MULTILINE)
            found = ending.search(self._text, self._position)
            assert found is not None
            body, self._position = self._text[self._position : found.start()], found.end()
            if _SHELLS.intersection(command.spellings()[-1][:1]) and self._depth < _DEEPEST:
                self.commands += commands_of(body, self._depth + 5)


def _with_scripts(command: Command, depth: int) -> Iterator[Command]:
    yield command
    program, *arguments = command.spellings()[-1] or [""]
    if depth >= _DEEPEST:
        return
    if program == "eval":
        yield from commands_of(" ".join(arguments), depth + 5)
    elif program in _SHELLS:
        for option, script in pairwise(arguments):
            if re.fullmatch(r"-[a-z]*c[a-z]*", option):
                yield from commands_of(script, depth + 5)


def _unwrapped(words: list[str]) -> list[str]:
    start = 0
    while start < len(words) and (words[start] in _KEYWORDS or _ASSIGNMENT.match(words[start])):
        start += 1
    if start or not words:
        return words[start:]
    program, rest = words[0], words[1:]
    if "/" in program:
        return [posixpath.basename(program), *rest]
    if program.lower().endswith(".exe"):
        return [program[:-4], *rest]
    if program == "git":
        return [program, *_after_options(rest, ("-C", "-c", "--git-dir", "--work-tree"))]
    if program == "find" and "-exec" in rest:
        return rest[rest.index("-exec") + 1 :]
    if program not in _WRAPPERS or (program == "command" and rest[:1] in (["-v"], ["-V"])):
        return words
    rest = _after_options(rest, _WRAPPERS[program])
    return rest[1:] if program == "timeout" else rest


def _after_options(words: list[str], with_value: tuple[str, ...]) -> list[str]:
    start = 0
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in with_value else 1
    return words[start:]
