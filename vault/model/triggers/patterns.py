"""The globs of a rule: which are accepted, and what they match.

Matching is by `fnmatch`, whose expressions do not backtrack, one path segment at a time.
"""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple, Self

from vault.model.errors import VaultError
from vault.model.text import one_line, require_label

MOST_WILDCARDS = 10
MOST_ALTERNATIVES = 32

_INNERMOST_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_CHARACTER_CLASS = re.compile(r"\[!?\]?[^\]]*\]")
_SHORT_OPTIONS = re.compile(r"-[a-zA-Z]{2,4}")
_OPERATOR = re.compile(r" ?(\|\||&&|[|;]) ?")
_ANCHOR = re.compile(r"(~|[A-Za-z]:)?/")


class Spelling(NamedTuple):
    """A command, or a pattern for one, also with its options set apart from its other words."""

    text: str
    operands: str
    options: frozenset[str]
    """With `-rf` as `-r` and `-f`."""

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        operands, options = [], set[str]()
        for word in words:
            if _SHORT_OPTIONS.fullmatch(word):
                options.update(f"-{letter}" for letter in word[1:])
            elif word.startswith("-") and word.strip("-") and " " not in word:
                options.add(word)
            else:
                operands.append(word)
        return cls(" ".join(words), " ".join(operands), frozenset(options))


def check_path_pattern(pattern: str) -> str:
    pattern = _checked(pattern, "on_path")
    if pattern.count("{") != pattern.count("}"):
        raise _refusal(pattern, "its braces do not pair up")
    if pattern.startswith("!"):
        raise _refusal(pattern, "`!` cannot exclude paths here. Name those that the rule is for")
    if "\\" in pattern:
        raise _refusal(pattern, "folders are separated by `/`, on every system")
    if ".." in pattern.split("/"):
        raise _refusal(pattern, "`..` leaves the project. Give the path from `/` or `~/`")
    if not pattern.strip("./"):
        raise _refusal(pattern, "it names no file. `**` is every file of the project")
    return pattern


def check_command_pattern(pattern: str) -> str:
    pattern = " ".join(_checked(pattern, "on_command").split())
    if pattern.startswith("Bash("):
        raise _refusal(pattern, "give the command alone, such as `git push`")
    return pattern


def is_valid(check: Callable[[str], str], pattern: str) -> bool:
    try:
        check(pattern)
    except VaultError:
        return False
    return True


def matches_path(pattern: str, names: Sequence[str]) -> bool:
    """`names` are a path's spellings: from the project's root, from `~/`, and from `/` or `C:/`.

    As in `.gitignore`, a pattern with no slash matches at any depth, and a folder covers its
    contents. Case is ignored, as many disks do.
    """
    return any(
        _matches_segments(segments, name.casefold().strip("/").split("/"))
        for name in names
        if _anchor(name) in ("", _anchor(pattern))
        for segments in _segments(pattern)
    )


def _anchor(path: str) -> str:
    return found[0].casefold() if (found := _ANCHOR.match(path)) else ""


def matches_command(pattern: str, commands: Sequence[Spelling], line: str) -> bool:
    """A pattern covers further arguments. One with `|`, `&&` or `;` is looked for in `line`."""
    globs = _command_globs(pattern)
    if _OPERATOR.search(pattern):
        return any(fnmatchcase(f"; {line} ", glob.text) for glob in globs)
    return any(
        fnmatchcase(f"{command.text} ", glob.text) or _matches_in_any_order(glob, command)
        for command in commands
        for glob in globs
    )


def _matches_in_any_order(glob: Spelling, command: Spelling) -> bool:
    return fnmatchcase(f"{command.operands} ", glob.operands) and all(
        any(fnmatchcase(given, wanted) for given in command.options) for wanted in glob.options
    )


def _checked(pattern: str, field: str) -> str:
    pattern = require_label(pattern, field).strip()
    if pattern.startswith("^"):
        raise _refusal(
            pattern, "it is read as a glob, not a regular expression. Use `*` and `{a,b}`"
        )
    if len(re.findall(r"\*+", pattern)) > MOST_WILDCARDS:
        raise _refusal(pattern, f"it has more than {MOST_WILDCARDS} wildcards. Simplify it")
    if "[" in _CHARACTER_CLASS.sub("", pattern):
        raise _refusal(pattern, "a `[` is never closed. Write `[[]` for the character itself")
    _alternatives(pattern)
    return pattern


def _alternatives(pattern: str) -> list[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        text = waiting.pop()
        if found := _INNERMOST_BRACES.search(text):
            before, after = text[: found.start()], text[found.end() :]
            waiting += [before + choice + after for choice in found[1].split(",")]
        else:
            done.append(text)
        if len(done) + len(waiting) > MOST_ALTERNATIVES:
            raise _refusal(pattern, f"it has over {MOST_ALTERNATIVES} alternatives. Simplify it")
    return done


@lru_cache(maxsize=4096)
def _segments(pattern: str) -> list[list[str]]:
    return [
        ([] if "/" in text.rstrip("/") else ["**"])
        + [segment for segment in text.split("/") if segment not in ("", ".")]
        for text in _alternatives(pattern.casefold())
    ]


def _matches_segments(segments: Sequence[str], parts: Sequence[str]) -> bool:
    reached = {0}  # How many of the path's parts the segments so far can have consumed.
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            # Web frameworks name folders `[id]`, which as a glob would mean `i` or `d`.
            reached = {
                count + 1
                for count in reached
                if count < len(parts)
                and (parts[count] == segment or fnmatchcase(parts[count], segment))
            }
        if not reached:
            return False
    return True


@lru_cache(maxsize=4096)
def _command_globs(pattern: str) -> list[Spelling]:
    """Commands are compared without their quotes, and with a space after the last word."""
    opening = "*[;|&] " if _OPERATOR.search(pattern) else ""
    plain = _OPERATOR.sub(r" \1 ", pattern).replace('"', "").replace("'", "")
    globs = (f"{opening}{text.removesuffix(' *')} *" for text in _alternatives(plain))
    return [Spelling.of(glob.split(" ")) for glob in globs]


def _refusal(pattern: str, cause: str) -> VaultError:
    return VaultError("invalid", f"The pattern {one_line(pattern, 60)!r} was refused: {cause}.")
