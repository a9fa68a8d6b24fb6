"""`--help` in plain text. Typer's own shows Python's types, such as `<bool>`, by each option."""

import inspect
from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup

_PLACEHOLDERS = {
    "agent": "NAME",
    "project": "NAME",
    "projects": "NAME",
    "conversation": "ID",
    "limit": "NUMBER",
    "budget": "NUMBER",
    "uses": "NUMBER",
}


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx, formatter)


def _write_help(command: Any, context: Any, formatter: Any) -> None:
    sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
    commands = getattr(command, "commands", {})
    for name, each in commands.items():
        panel = each.rich_help_panel if isinstance(each.rich_help_panel, str) else "Commands"
        sections[panel].append((name, _paragraphs(each.help)[0]))
    usage = []
    for each in command.get_params(context):
        if each.param_type_name == "argument":
            name = _argument(each)
            usage.append(name if each.required else f"[{name}]")
            if each.help:
                sections["Arguments"].append((name, each.help))
        elif not each.hidden:
            sections["Options"].append((_option(each), _meaning(each)))
    formatter.write_usage(
        context.command_path, " ".join([*usage, "COMMAND" if commands else "[OPTIONS]"])
    )
    for paragraph in _paragraphs(command.help):
        formatter.write_paragraph()
        formatter.write_text(paragraph)
    for title, rows in sections.items():
        with formatter.section(title):
            formatter.write_dl(rows)


def _paragraphs(text: str | None) -> list[str]:
    return [" ".join(each.split()) for each in inspect.cleandoc(text or "").split("\n\n")]


def _argument(argument: Any) -> str:
    name: str = (argument.metavar or argument.name).upper().strip("[].")
    return name if argument.nargs == 1 else f"{name}..."


def _option(option: Any) -> str:
    names = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    if option.is_flag:
        return names
    return f"{names} {option.metavar or _PLACEHOLDERS.get(option.name, option.name.upper())}"


def _meaning(option: Any) -> str:
    choices = getattr(getattr(option, "type_descriptor", None), "choices", None)
    parts = (
        "Required." if option.required else None,
        option.help,
        choices and f"One of {', '.join(map(str, choices))}.",
    )
    return " ".join(filter(None, parts))
