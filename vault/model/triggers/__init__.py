"""Rules that name paths or commands, and apply when a tool is about to touch or run them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from vault.model.approvals import ACTION_CHARS, normalise_action
from vault.model.errors import VaultError
from vault.model.record import RecordView
from vault.model.text import require_label
from vault.model.triggers.patterns import (
    check_command_pattern,
    check_path_pattern,
    is_valid,
)

Enforce = Literal["remind", "ask", "deny"]

PATTERNS_PER_RULE = 32
RULE_KINDS = ("instruction", "constraint")
REMINDER_FIELDS = ("on_path", "on_command")
FIELDS = (*REMINDER_FIELDS, "enforce", "reads", "approval")
"""The names in a record's `details`."""

_ABOUT_CHANGES = re.compile(
    r"\b(?:(?:edit|modif|chang|writ|rewrit|overwrit|touch|delet|remov|alter|generat|regenerat)\w*"
    r"|read.only|append.only|frozen|immutable)\b",
    re.IGNORECASE,
)
_ABOUT_READING = re.compile(
    r"\b(?:read(?!.only)|open|view|look|print|access)(?:ing)?\b", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class Trigger:
    on_path: tuple[str, ...] = ()
    on_command: tuple[str, ...] = ()
    enforce: Enforce = "remind"
    reads: bool = False
    """Whether `enforce` also stops a tool that only reads the paths."""
    approval: str | None = None
    """An action whose approval is spent to let the tool run."""

    @classmethod
    def of(cls, record: RecordView) -> Self | None:
        """None unless it has a sound pattern. Only a confirmed rule does more than remind."""
        is_rule = record.confirmed and record.kind in RULE_KINDS
        return cls.in_details(record.details, is_rule) if record.details else None

    @classmethod
    def in_details(cls, details: Mapping[str, Any], is_confirmed_rule: bool = True) -> Self | None:
        paths = tuple(p for p in _texts(details, "on_path") if is_valid(check_path_pattern, p))
        commands = tuple(
            p for p in _texts(details, "on_command") if is_valid(check_command_pattern, p)
        )
        if not (paths or commands):
            return None
        enforce, approval = details.get("enforce"), details.get("approval")
        if not (is_confirmed_rule and enforce in ("ask", "deny")):
            return cls(on_path=paths, on_command=commands)
        return cls(
            on_path=paths,
            on_command=commands,
            enforce=enforce,
            reads=details.get("reads") is True,
            approval=approval if isinstance(approval, str) else None,
        )

    def checked(self) -> Self:
        """As it is to be stored. Refuses what could never match, or would be slow to."""
        if not (self.on_path or self.on_command):
            raise VaultError(
                "invalid", "Say when the rule applies: give `on_path` or `on_command` as well."
            )
        if len(self.on_path) + len(self.on_command) > PATTERNS_PER_RULE:
            raise VaultError(
                "too_large", f"A rule takes at most {PATTERNS_PER_RULE} patterns. Split it in two."
            )
        approval = None
        if self.approval is not None:
            approval = normalise_action(require_label(self.approval, "approval"))
            if self.enforce == "remind" or len(approval) > ACTION_CHARS:
                raise VaultError(
                    "invalid",
                    f"`approval` is an action of at most {ACTION_CHARS} characters, for a rule "
                    "that is set to `ask` or `deny` when there is no such approval.",
                )
        return replace(
            self,
            on_path=tuple(dict.fromkeys(map(check_path_pattern, self.on_path))),
            on_command=tuple(dict.fromkeys(map(check_command_pattern, self.on_command))),
            reads=self.reads and bool(self.on_path) and self.enforce != "remind",
            approval=approval,
        )

    def as_details(self) -> dict[str, Any]:
        values = {
            "on_path": list(self.on_path),
            "on_command": list(self.on_command),
            "enforce": None if self.enforce == "remind" else self.enforce,
            "reads": self.reads,
            "approval": self.approval,
        }
        return {name: value for name, value in values.items() if value}

    def describe(self) -> str:
        """As in "denies changing db/** or running git push". The patterns are the user's text."""
        touching = "touching" if self.reads or self.enforce == "remind" else "changing"
        deeds = [
            f"{verb} {', '.join(patterns)}"
            for verb, patterns in ((touching, self.on_path), ("running", self.on_command))
            if patterns
        ]
        opening = {"remind": "applies when", "ask": "asks before", "deny": "denies"}[self.enforce]
        unless = f", unless {self.approval} is approved" if self.approval else ""
        return f"{opening} {' or '.join(deeds)}{unless}"


@dataclass(frozen=True, kw_only=True)
class TriggerEdit:
    """None leaves a part as it is. With no pattern left, the trigger is removed."""

    on_path: tuple[str, ...] | None = None
    on_command: tuple[str, ...] | None = None
    enforce: Enforce | None = None
    reads: bool | None = None
    approval: str | None = None


def concerns_reading(text: str) -> bool:
    """The default for `reads`: "Never edit the lock file" should still let an agent look at it."""
    return bool(_ABOUT_READING.search(text)) or not _ABOUT_CHANGES.search(text)


def without_trigger(details: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in details.items() if name not in FIELDS}


def _texts(details: Mapping[str, Any], name: str) -> list[str]:
    values = details.get(name)
    if not isinstance(values, list | tuple):
        return []
    return [value for value in values[:PATTERNS_PER_RULE] if isinstance(value, str)]
