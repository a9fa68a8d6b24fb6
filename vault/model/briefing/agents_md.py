"""A project's rules and facts as an `AGENTS.md`, for agents that have no connection."""

import re
from collections.abc import Sequence

from vault.model.briefing.choosing import rule_order
from vault.model.briefing.lines import entries_for
from vault.model.history.digest import is_for_all
from vault.model.record import Record
from vault.model.text import printable
from vault.model.triggers import Trigger

_HEADINGS = ("Rules", "Conventions", "Decisions", "Facts")
_CODE_BLOCK = re.compile(r"(```[\w+-]*\n(?:(?!```).)*\n```)", re.DOTALL)


def agents_md(project: str, records: Sequence[Record]) -> tuple[str, list[Record]]:
    """The file's text, and the records in it.

    Such a file is obeyed and often committed. So it has only what the owner confirmed or the user
    said in this project, and nothing personal, passing or in doubt.
    """
    items: dict[str, list[str]] = {}
    used = []
    for record in sorted(records, key=rule_order):
        is_shareable = record.project == project and is_for_all(record) and not record.isolated
        entry = entries_for(record)[0]
        facts = "Decisions" if record.kind == "decision" else "Facts"
        heading = {"rules": "Rules", "said": "Conventions", "facts": facts}.get(entry.part)
        if heading and is_shareable and not record.doubted_by:
            items.setdefault(heading, []).append(f"- {_condition(record)}{_item(entry.text)}")
            used.append(record)
    blocks = [f"## {name}\n\n" + "\n".join(items[name]) for name in _HEADINGS if name in items]
    return "\n\n".join([f"# {_inline(project)}", *blocks]), used


def _condition(record: Record) -> str:
    trigger = Trigger.of(record) or Trigger()
    return "".join(
        f"{lead} {', '.join(f'`{_inline(pattern)}`' for pattern in patterns)}: "
        for lead, patterns in (("In", trigger.on_path), ("When running", trigger.on_command))
        if patterns
    )


def _item(text: str) -> str:
    """A list item's text. Only a whole code block keeps its lines."""
    lines: list[str] = []
    for number, part in enumerate(_CODE_BLOCK.split(text)):
        if number % 2:
            lines += map(printable, part.splitlines())
        elif part.strip() or not number:
            lines.append(_inline(part))
    return "\n  ".join(lines)


def _inline(text: str) -> str:
    """One line, which can open neither a heading, a code block nor a comment."""
    line = printable(" ".join(text.split())).replace("<!--", "\\<!--")
    return f"\\{line}" if line.startswith(("#", "```", "~~~", ">")) else line
