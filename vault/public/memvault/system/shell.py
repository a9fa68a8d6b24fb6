"""Command lines: as a person types them, and as an agent client hands them to a shell."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence

_PLAIN_WORD = re.compile(r"[\w/:.~+-]+")


def join(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def split(line: str) -> list[str]:
    """Raises ValueError at an open quote. On Windows, a backslash is only part of a path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)


def program_name(path: str) -> str:
    name = os.path.basename(path)
    return name.lower().removesuffix(".exe") if sys.platform == "win32" else name


def locate(program: str) -> str | None:
    """A program by its name or path, with or without `.exe`."""
    if sys.platform == "win32" and not program.lower().endswith(".exe"):
        program += ".exe"
    return shutil.which(program)


def hook_line(words: Sequence[str], *, prefers_bash: bool) -> str:
    """A line that runs `words`, and that blocks no prompt should the program be uninstalled.

    A POSIX shell's own failure would block Gemini CLI's prompts, so it is hidden.
    On Windows a client may pick Git Bash, PowerShell or cmd, which agree only on unquoted words.
    If quotes are needed, the line is for the client's usual shell.
    """
    if sys.platform == "win32":
        from memvault.system.win32 import short_path

        words = [word.replace("\\", "/") for word in words]
        folder, program = os.path.split(words[0])
        if not _PLAIN_WORD.fullmatch(folder):
            folder = short_path(folder).replace("\\", "/")
        plain = [f"{folder}/{program}", *words[1:]]
        if all(map(_PLAIN_WORD.fullmatch, plain)):
            return " ".join(plain)
        if not prefers_bash:
            doubled = (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) for word in words)
            return "& " + " ".join(f"'{word}'" for word in doubled)
    return f"{shlex.join(words)} 2>/dev/null || true"


def words_of_hook_line(line: str) -> list[str]:
    """The program and its arguments, then whatever follows them."""
    return split(line.removeprefix("& "))
