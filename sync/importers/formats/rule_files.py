"""The files in which coding agents are given rules, and Cline's memory bank."""

import glob
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sync.importers.formats import markdown
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item, Notice, Skip
from sync.importers.reading.documents import Document, Listing
from sync.importers.reading.markdown import Block, Note
from vault.model.triggers.patterns import check_path_pattern, is_valid

# The match begins at the folder that the rules are for.
_RULE_FILE = re.compile(
    r"""(?<=/)(?:
        (?:\.(?:claude|gemini|codex)/)?(?:agents?|claude|gemini)(?:\.local|\.override)?\.md
        |\.(?:cursor|windsurf|cline)rules
        |(?:\.(?:claude|cursor|windsurf|roo)/rules|\.clinerules)/(?!workflows/).+\.(?:mdc?|txt)
        |(?:\.github/|\.copilot/)?(?:copilot-instructions|(?:instructions/.*)?[^/]+\.instructions)\.md
        |[^/]+\.mdc
        |(?P<bank>memory-bank/.+\.md)
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_RULE_FOLDERS = (".cursor", ".windsurf", ".roo", ".github")
_RULE_NAMES = frozenset({*_RULE_FOLDERS, ".cursorrules", ".windsurfrules", ".clinerules"})
_ROOT_MARKS = frozenset({".git", ".memvault-project"})
_MANIFESTS = frozenset({
    "pyproject.toml", "setup.py", "package.json", "cargo.toml", "go.mod", "pom.xml", "gemfile",
    "build.gradle", "build.gradle.kts", "composer.json", "cmakelists.txt", "makefile",
})  # fmt: skip
_PROJECT_MARKS = _MANIFESTS | _RULE_NAMES | {"memory-bank"}
_NOTES_MARKS = frozenset({".obsidian", "soul.md", "identity.md", "user.md", "memory.md"})
_NOTES_AT_THE_TOP = 8
_MOST_PATHS = 32

_GLOB = re.compile(r"""(?:\{[^{}]*+\}|[^,\n"'])++""")
_EVERY_PATH = ("**", "**/*", "*")
_INCLUDE = re.compile(r"@\S+")
_PREAMBLE = re.compile(
    r"This (?:file|document) (?:provides|gives|contains) (?:guidance|guidelines|instructions) "
    r"(?:to|for) (?:[^.\n]|\.\w){1,150}\.?"
)
_PLAIN_TITLE = re.compile(
    r"((project|repo(sitory)?|agents?|ai|coding|general|github|copilot|cursor|cline|custom) )*"
    r"(rules|guidelines|instructions|conventions)( for .*)?",
    re.IGNORECASE,
)
_STILL_TO_DO = re.compile(
    r"\W*((immediate )?next( steps?| up)?|what['’]?s (left|next).*|to.?do|in progress"
    r"|(remaining|pending|upcoming|open)( work| tasks)?)\W*",
    re.IGNORECASE,
)


def is_rule_file(document: Document) -> bool:
    return _RULE_FILE.search(f"/{document.path}") is not None


def is_code_project(names: frozenset[str]) -> bool:
    """Whether a folder with these names holds code, as opposed to notes that are kept in git."""
    if names & _NOTES_MARKS:
        return False
    few_notes = sum(name.endswith(".md") for name in names) < _NOTES_AT_THE_TOP
    return bool(names & _MANIFESTS or (names & (_ROOT_MARKS | _PROJECT_MARKS) and few_notes))


def read(source: Source) -> Iterator[Finding]:
    document, whole_path = source.document, f"/{source.document.path}"
    match = _RULE_FILE.search(whole_path)
    assert match is not None
    folder = PurePosixPath(whole_path[1 : match.start()])
    root = _project_root(document, folder)
    project = None
    if root is not None:
        project = str(root) if document.on_disk else root.name.removesuffix(".zip")
    if match["bank"]:
        yield from (replace(item, project=project) for item in _memory_bank(source.note))
        return
    globs = _globs(source.note)
    usable = [pattern for pattern in globs if is_valid(check_path_pattern, pattern)][:_MOST_PATHS]
    if unusable := [pattern for pattern in globs if pattern not in usable]:
        yield Notice(f"names paths that a rule cannot take, such as {unusable[0][:60]!r}.")
    on_path = _below(folder.relative_to(root), usable) if root else tuple(usable)
    rule_file = str(document.path.relative_to(root)) if root else from_home(document)
    for item in markdown.items_of(_rule_blocks(source), "instruction"):
        if _INCLUDE.fullmatch(item.text):
            yield Skip(item.place, "includes another file. Import that one by name.")
        elif _PREAMBLE.fullmatch(item.text):
            yield Skip(item.place, "speaks about the file, and is no rule")
        else:
            yield replace(item, project=project, rule_file=rule_file, on_path=on_path)


def _project_root(document: Document, folder: PurePosixPath) -> PurePosixPath | None:
    """None for rules in the home folder or a client's own, which hold everywhere."""
    home, upward = _home(), []
    for candidate in (folder, *folder.parents):
        is_home = candidate == home or (candidate.parent == home and candidate.name[:1] == ".")
        if is_home or not Path(f"{candidate}/").name:  # `C:` is a root too.
            break
        upward.append(candidate)
        if not document.on_disk and candidate.suffix == ".zip":
            break
    for marks in (_ROOT_MARKS, _PROJECT_MARKS):
        if root := next((up for up in upward if document.names_in(up) & marks), None):
            return root
    return None


def _home() -> PurePosixPath:
    return PurePosixPath(Path.home().resolve().as_posix())


def from_home(document: Document) -> str | None:
    is_at_home = document.on_disk and document.path.is_relative_to(_home())
    return f"~/{document.path.relative_to(_home())}" if is_at_home else None


def _globs(note: Note) -> list[str]:
    """Cursor writes `globs`, Copilot `applyTo`, and Claude Code and Cline `paths`."""
    if str(note.front.get("alwaysapply")).lower() == "true":
        return []
    written = next(filter(None, map(note.front.get, ("globs", "applyto", "paths"))), "")
    listed = "\n".join(map(str, written)) if isinstance(written, list) else str(written)
    # Front matter with a bare `*` is no YAML, so a list may still have its brackets or dashes.
    listed = re.sub(r"(?m)^[ \t]*+- |\A\[(.*)\]\Z", r"\1", listed.strip())
    globs = [pattern.strip().removeprefix("./") for pattern in _GLOB.findall(listed)]
    globs = [pattern for pattern in globs if pattern not in ("", "null")]
    return [] if any(pattern in _EVERY_PATH for pattern in globs) else list(dict.fromkeys(globs))


def _below(folder: PurePosixPath, globs: list[str]) -> tuple[str, ...]:
    if not folder.parts:
        return tuple(globs)
    anchored = (pattern if "/" in pattern else f"**/{pattern}" for pattern in globs)
    return tuple(f"{glob.escape(str(folder))}/{pattern}" for pattern in list(anchored) or ["**"])


def _rule_blocks(source: Source) -> Iterator[Block]:
    """Rule files are often plain lines, and a bare title above a list is its heading."""
    blocks = source.note.blocks
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        headings = tuple(
            title for title in block.headings if not _PLAIN_TITLE.fullmatch(title[:200])
        )
        is_above_list = (
            following and following.style == "bullet" and following.headings == block.headings
        )
        block = replace(block, headings=headings)
        lines = block.text.split("\n")
        if block.style != "paragraph" or (source.document.suffix and len(lines) > 1):
            yield block
        elif any(line[:1].islower() for line in lines[1:]) and lines[0][:1].isupper():
            yield block  # Wrapped prose.
        else:
            if is_above_list and len(lines[-1].split()) <= 5 and lines[-1][-1].isalnum():
                lines[-1] += ":"
            yield from (
                replace(block, text=text, line=block.line + n) for n, text in enumerate(lines)
            )


def _memory_bank(note: Note) -> Iterator[Item]:
    for block in markdown.statements(note.blocks):
        item = markdown.item_of(block)
        labels = (*block.headings, *block.parents[:1])
        if not block.done and any(_STILL_TO_DO.fullmatch(label[:100]) for label in labels):
            headings = tuple(
                title for title in block.headings[1:] if not _STILL_TO_DO.fullmatch(title[:100])
            )
            item = replace(markdown.item_of(replace(block, headings=headings)), kind="task")
        yield replace(item, kind="fact") if item.kind in ("personal", "relationship") else item


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    name = path.name.lower()
    if path.parent.name.lower() in _RULE_FOLDERS:
        return name in ("rules", "instructions") or name.endswith("instructions.md")
    return name in _RULE_NAMES or None


FORMAT = Format("rule-file", lambda source: is_rule_file(source.document), read, opens=opens)
