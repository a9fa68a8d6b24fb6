"""Adding a record, editing one, and moving records between projects."""

import base64
import os
import re
from pathlib import Path
from typing import Any

from memvault.types import Record, Written
from tui.dialogs.form import Field, Form, Values, choice, tick
from tui.dialogs.picker import Option, Picker
from tui.flows.deciding import done, naming, quoted, undoably
from tui.flows.places import as_typed, local_when, project_names, typed_path
from tui.link import in_thread
from tui.shell import Shell
from tui.wording import LAYER_WORDS, kind_word
from vault.files import write_atomically
from vault.model.errors import VaultError
from vault.model.record import KINDS_OF
from vault.model.text import count_of
from vault.model.triggers import RULE_KINDS, Trigger
from vault.protocol.memory import ATTACHMENT_GET, REMEMBER
from vault.protocol.records import EDIT, SHOW

_STATE_KINDS: list[Option[str]] = [
    Option(kind, kind_word(kind), LAYER_WORDS[layer])
    for layer in ("project", "profile", "policy")
    for kind in KINDS_OF[layer]
    if kind != "approval"
]
_PRIVACY = [
    Option("personal", "ordinary", "your agents, but no group chat"),
    Option("sensitive", "private", "only agents that may see private records"),
    Option("public", "public", "group chats too"),
]
_ENFORCEMENT = [
    Option("remind", "remind", "show the model this, just before"),
    Option("ask", "ask", "ask you first"),
    Option("deny", "deny", "stop the tool"),
]
_APPROVAL_HINT = "an action whose approval lets the tool run"
_EXPIRY_HINT = "never, or such as 7d or 2031-04-09"
_EDIT_CONFIRMS = "What you edit is yours, so saving also confirms it."


async def add(app: Shell, project: str | None, source: Record | None = None) -> None:
    """With `source`, it starts from that message, and is kept as coming from it."""

    async def save(values: Values) -> Written:
        params = {
            "text": values["text"],
            "kind": values["kind"],
            "sensitivity": values["sensitivity"] or None,
            "expires_at": local_when(values["expires"], end_of_day=True),
            "tags": _tags(values["tags"]),
            "scope": "project" if values["project"] else "global",
        }
        if source:
            params |= {"derived_from": [source["id"]], "conversation": source["conversation"]}
        if values["on_path"] or values["on_command"] or values["enforce"] != "remind":
            params |= _trigger_params(values)
            if values["kind"] == "fact":  # The form's default, and what has a trigger is a rule.
                params["kind"] = "instruction"
        return await app.link.call_in(values["project"] or None, REMEMBER, **params)

    fields = [
        Field(
            "text",
            "Text",
            "paragraphs",
            source["text"] if source else "",
            hint="What should your agents know?",
            required=True,
        ),
        Field("kind", "Kind", "choice", "fact", options=[*_STATE_KINDS, Option("event", "event")]),
        choice("project", "Project", await project_names(app), project or "", "all projects"),
        Field("sensitivity", "Privacy", "choice", options=[Option("", "automatic"), *_PRIVACY]),
        Field("expires", "Expires", hint=_EXPIRY_HINT),
        Field("tags", "Tags", hint="separated by commas"),
        *_trigger_fields(Trigger()),
    ]
    if written := await app.push_screen_wait(Form("Remember", fields, save)):
        is_new = written["outcome"] != "duplicate"
        app.flash(done("Remembered" if is_new else "The vault already had that"))


async def edit(app: Shell, record: Record) -> None:
    record = await app.link.call(SHOW, id=record["id"])  # A list may show an earlier wording.
    kinds = _STATE_KINDS if record["status"] != "recorded" else []
    fields = [
        Field("text", "Text", "paragraphs", record["text"], required=True),
        *([Field("kind", "Kind", "choice", record["kind"], options=kinds)] if kinds else []),
        Field("sensitivity", "Privacy", "choice", record["sensitivity"], options=_PRIVACY),
        Field("expires_at", "Expires", value=as_typed(record["expires_at"]), hint=_EXPIRY_HINT),
        Field("tags", "Tags", value=", ".join(record["tags"]), hint="separated by commas"),
    ]
    trigger = Trigger.in_details(record["details"])
    if trigger or record["kind"] in RULE_KINDS:
        fields += _trigger_fields(trigger or Trigger())
        approval = (trigger and trigger.approval) or ""
        fields.append(Field("approval", "Approval", value=approval, hint=_APPROVAL_HINT))
        if trigger and trigger.on_path and trigger.enforce != "remind":
            fields.append(tick("reads", "Also when the paths are only read", trigger.reads))

    async def save(values: Values) -> None:
        changed: dict[str, Any] = {
            each.name: values[each.name] for each in fields if values[each.name] != each.value
        }
        changed |= _trigger_params(changed)
        if "tags" in changed:
            changed["tags"] = _tags(changed["tags"])
        if "expires_at" in changed:
            changed["expires_at"] = local_when(changed["expires_at"], end_of_day=True)
            changed["clear"] = [] if changed["expires_at"] else ["expires_at"]
        is_private = values["sensitivity"] == "sensitive"
        what = "a private record" if is_private else quoted(values["text"])
        await undoably(app, f"Saved {what}", EDIT, [{"id": record["id"], **changed}])

    intro = _EDIT_CONFIRMS if record["status"] == "proposed" else ""
    await app.push_screen_wait(Form("Edit", fields, save, intro))


async def change_scope(app: Shell, records: list[Record]) -> None:
    options = [Option("", "All projects")]
    options += [Option(name, name) for name in await project_names(app)]
    has_proposals = any(each["status"] == "proposed" for each in records)
    intro = "Choosing also confirms it." if has_proposals else ""
    picker = Picker("Where does it apply?", options, records[0]["project"] or "", intro=intro)
    if (project := await app.push_screen_wait(picker)) is not None:
        change = {"project": project} if project else {"clear": ["project"]}
        what = f"Moved {naming(records)} to {project or 'all projects'}"
        await undoably(app, what, EDIT, [{"id": each["id"], **change} for each in records])


async def set_private(app: Shell, records: list[Record], private: bool) -> None:
    what = f"Marked {count_of(len(records), 'record')} as {'private' if private else 'not private'}"
    sensitivity = "sensitive" if private else "personal"
    await undoably(app, what, EDIT, [{"id": r["id"], "sensitivity": sensitivity} for r in records])


async def save_attachment(app: Shell, record: Record) -> None:
    async def save(values: Values) -> Path:
        file = await app.link.call(ATTACHMENT_GET, id=record["id"], name=values["name"])
        path = typed_path(values["path"])
        path = path / Path(file["name"]).name if path.is_dir() else path
        await in_thread(lambda: _write_new(path, base64.b64decode(file["content"])))
        return path

    fields = [
        choice("name", "Attachment", [each["name"] for each in record["attachments"]]),
        Field("path", "Save to", "path", value=".", hint="a folder or a new file", required=True),
    ]
    intro = "The copy is not encrypted, and forgetting will not reach it."
    if path := await app.push_screen_wait(Form("Save an attachment", fields, save, intro)):
        app.flash(done(f"Saved {path}"))


def _write_new(path: Path, content: bytes) -> None:
    if os.path.lexists(path):
        raise VaultError("invalid", f"{path} exists, and was left alone. Choose another name.")
    write_atomically(path, content)


def _trigger_fields(trigger: Trigger) -> list[Field]:
    return [
        Field("on_path", "On paths", value=", ".join(trigger.on_path), hint="such as db/**, *.sql"),
        Field(
            "on_command",
            "On commands",
            value=", ".join(trigger.on_command),
            hint="such as git push *",
        ),
        Field("enforce", "Enforce", "choice", trigger.enforce, options=_ENFORCEMENT),
    ]


def _trigger_params(values: Values) -> dict[str, Any]:
    params = {"enforce": values["enforce"]} if "enforce" in values else {}
    for name in values.keys() & {"on_path", "on_command"}:
        # A comma inside braces belongs to the pattern.
        typed = re.split(r",(?![^{]*\})", values[name])
        params[name] = [pattern.strip() for pattern in typed if pattern.strip()]
    return params


def _tags(typed: str) -> list[str]:
    return [tag for each in typed.split(",") if (tag := each.strip())]
