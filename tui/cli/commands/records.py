"""`list`, `show`, `history`, `audit`, `edit` and the owner's decisions."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from memvault.system.streams import edit_line
from memvault.types import Record
from tui.cli.commands.memory import (
    KIND_HELP,
    AsOf,
    Expires,
    SensitivityOption,
    Since,
    Until,
)
from tui.cli.framework import (
    ProjectOption,
    command,
    emit,
    has_terminal,
    invocation,
    owner,
    project_to_read,
    project_to_write,
    tell,
)
from tui.cli.render import local_time, print_fields, print_records, print_table
from tui.cli.trigger_options import (
    ApprovalOption,
    EnforceOption,
    OnCommand,
    OnPath,
    Reads,
    patterns,
)
from tui.wording import (
    device_name,
    editor_of,
    how_known,
    status_word,
    was_edited,
    when_it_applies,
    who,
)
from vault.agents.local_time import local_zone, pinned
from vault.model.briefing import SHORT_ID
from vault.model.errors import VaultError
from vault.model.record import STATUSES
from vault.model.text import count_of, one_line, printable
from vault.model.transitions import Action
from vault.protocol.daemon import STATUS
from vault.protocol.memory import ATTACHMENT_GET, EXCERPTS, GET
from vault.protocol.records import (
    AUDIT,
    DECISIONS,
    EDIT,
    HISTORY,
    LIST,
    SHOW,
    AuditEvent,
    Described,
)

Id = Annotated[str, typer.Argument(help="A record's id, or any unique start of it.")]

_PAGE = 2000
_LISTED_FOR_PEOPLE = 50
_DECISIONS: dict[Action, tuple[str, str]] = {
    "confirm": ("Confirmed", "Accept records as true. One that waited for you comes into use."),
    "reject": (
        "Rejected",
        "Turn unconfirmed records down. What they replaced returns; they do not.",
    ),
    "revoke": ("Revoked", "End records that no longer hold. They stay in history."),
    "complete": ("Completed", "Mark tasks, goals or progress notes as done."),
    "restore": ("Restored", "Bring back records that ended or that an agent hid."),
}


def register(app: typer.Typer) -> None:
    command(app, "list", "Memories")(list_records)
    for function in (show, history, edit):
        command(app, function.__name__, "Memories")(function)
    command(app, "audit", "Agents")(audit)
    for action, (done, summary) in _DECISIONS.items():
        command(app, action, "Decide", help=summary)(_decision(action, done))


def list_records(
    status: Annotated[str | None, typer.Option(help=f"One of {', '.join(STATUSES)}.")] = None,
    kind: Annotated[str | None, typer.Option("--kind", "-k", help=KIND_HELP)] = None,
    project: ProjectOption = None,
    agent: Annotated[str | None, typer.Option(help="Only what this agent wrote.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Only this conversation.")] = None,
    inbox: Annotated[bool, typer.Option("--inbox", help="Only what waits for you.")] = False,
    since: Since = None,
    until: Until = None,
    as_of: AsOf = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=1, help="50 by default; all with --json.")
    ] = None,
) -> None:
    """List records, newest first: also messages, and those that wait for you."""
    limit = limit or (None if invocation.as_json else _LISTED_FOR_PEOPLE)
    wanted = {
        "status": status,
        "kind": kind,
        "agent": agent,
        "conversation": conversation,
        "inbox": inbox,
        "since": since,
        "until": until,
        "as_of": as_of,
        "project": project_to_read(project),
        "timezone": local_zone(),
    }
    with owner() as client:
        page = client.call(LIST, **wanted, limit=min(limit or _PAGE, _PAGE))
        items, total = page["items"], page["total"] or 0
        while page["cursor"] and (limit is None or len(items) < limit):
            page = client.call(LIST, **wanted, limit=_PAGE, cursor=page["cursor"])
            items += page["items"]
    items = items[:limit]

    def show_page() -> None:
        print_records(items, "No records match. `memvault remember TEXT` stores one.")
        if len(items) < total:
            tell(f"{len(items):,} of {total:,}. Raise --limit for more.")

    emit({"items": items, "total": total}, show_page)


def show(
    id: Id,
    save_attachments: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write its attachments there, unencrypted.")
    ] = None,
) -> None:
    """Show a record, and why the vault believes it."""
    with owner() as client:
        record = client.call(SHOW, id=id)
        for each in record["attachments"] if save_attachments else []:
            file = client.call(ATTACHMENT_GET, id=record["id"], name=each["name"])
            assert save_attachments is not None
            save_attachments.mkdir(parents=True, exist_ok=True)
            path = save_attachments / Path(each["name"]).name
            path.touch(0o600, exist_ok=False)
            path.write_bytes(base64.b64decode(file["content"]))
        device = device_name(client.call(STATUS), record["revised_on"].get(record["id"]))
    emit(record, lambda: _print_record(record, device))


def history(id: Id) -> None:
    """Show every version of a record, and what happened to it."""
    with owner() as client:
        result = client.call(HISTORY, id=id)

    def show_versions() -> None:
        rows = [
            (local_time(r["revised_at"]), r["revised_by"], status_word(r), one_line(r["text"], 600))
            for r in result["items"]
        ]
        print_table(("Written", "By", "Now", "Text"), rows, "")
        print()
        _print_trail(result["events"], None)

    emit(result, show_versions)


def audit(
    agent: Annotated[str | None, typer.Option(help="Only this agent.")] = None,
    since: Since = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many entries.")] = 1000,
) -> None:
    """Show who wrote and who was shown what, newest first."""
    with owner() as client:
        result = client.call(AUDIT, agent=agent, since=since and pinned(since), limit=limit)
        ids = list({each["record"] for each in result["items"] if each["record"]})
        texts = {} if invocation.as_json else client.call(EXCERPTS, ids=ids)["texts"]
    emit(result, lambda: _print_trail(result["items"], texts))


def edit(
    id: Id,
    text: Annotated[str | None, typer.Option(help="The new text.")] = None,
    kind: Annotated[str | None, typer.Option("--kind", "-k", help=KIND_HELP)] = None,
    project: ProjectOption = None,
    everywhere: Annotated[bool, typer.Option("--global", help="Make it global.")] = False,
    key: Annotated[str | None, typer.Option(help="The new key; empty for none.")] = None,
    expires: Expires = None,
    no_expiry: Annotated[bool, typer.Option("--no-expiry", help="Never expire.")] = False,
    sensitivity: SensitivityOption = None,
    agent: Annotated[str | None, typer.Option(help="The one agent for it; empty for all.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Replaces its tags.")] = None,
    on_path: OnPath = None,
    on_command: OnCommand = None,
    enforce: EnforceOption = None,
    reads: Reads = None,
    approval: ApprovalOption = None,
) -> None:
    """Change a record, which confirms it. With no option, asks for the new text."""
    emptied = {"project": everywhere, "key": key == "", "for_agent": agent == ""}
    changes = {
        "text": text,
        "kind": kind,
        "key": key or None,
        "for_agent": agent or None,
        "project": project_to_write(project),
        "sensitivity": sensitivity,
        "tags": tag,
        "on_path": patterns(on_path),
        "on_command": patterns(on_command),
        "enforce": enforce,
        "reads": reads,
        "approval": approval,
        "expires_at": expires and pinned(expires, end_of_day=True),
        "clear": [name for name, on in (emptied | {"expires_at": no_expiry}).items() if on] or None,
    }
    with owner() as client:
        if all(value is None for value in changes.values()):
            changes["text"] = _ask_for_text(client.call(GET, id=id)["text"])
        record = client.call(EDIT, id=id, **changes)
    emit(record, f"Edited {record['id']}.")


def _decision(action: Action, done: str) -> Callable[[list[str]], None]:
    def decide(
        ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The records.")],
    ) -> None:
        with owner() as client:
            result = client.call(DECISIONS[action], ids=ids)
        emit(result, f"{done} {count_of(len(result['items']), 'record')}.")

    return decide


def _ask_for_text(text: str) -> str:
    """On the prompt's own line: an editor would put the text in a file on disk."""
    if not has_terminal() or printable(text) != text or "\n" in text:
        raise VaultError("invalid", "Nothing was changed. Give --text, or edit it in the TUI.")
    return edit_line("Text: ", text)


def _print_record(record: Described, device: str | None) -> None:
    print(printable(record["text"]), end="\n\n")
    edit = f"{editor_of(record, device)}, {local_time(record['revised_at'])}"
    print_fields(
        [
            ("Id", record["id"]),
            ("Warning", None if record["intact"] else "changed behind the vault's back"),
            ("Kind", record["kind"]),
            ("Status", status_word(record)),
            ("Scope", record["project"] or "global"),
            ("Only for", record["for_agent"]),
            ("At a tool", when_it_applies(record)),
            ("Sensitivity", record["sensitivity"]),
            ("Key", record["key"]),
            ("Tags", ", ".join(record["tags"])),
            ("Written by", f"{who(record['source'])}, {local_time(record['created_at'])}"),
            ("Edited by", edit if was_edited(record) else None),
            ("Origin", how_known(record)),
            ("Confidence", f"{record['confidence']:g}"),
            ("Write policy", f"version {record['policy_version']}"),
            ("Occurred", local_time(record["occurred_at"])),
            ("Expires", local_time(record["expires_at"])),
            ("Speaker", record["speaker"]),
            ("Conversation", record["conversation"]),
            ("Quote", record["quote"]),
            *(
                (name.replace("_", " ").capitalize(), value)
                for name, value in record["details"].items()
                if not isinstance(value, dict)
            ),
            ("Replaces", record["replaces"] and _brief(record["replaces"])),
            ("Replaced by", record["superseded_by"]),
            *(("Waiting change", _brief(each)) for each in record["proposed_changes"]),
            *(("From", _brief(each)) for each in record["sources"]),
            *(("Led to", _brief(each)) for each in record["derived"]),
            *(("Attachment", f"{a['name']} ({a['size']:,} bytes)") for a in record["attachments"]),
            ("Shown to", ", ".join(each["agent"] for each in record["read_by"])),
        ]
    )


def _brief(record: Record) -> str:
    return f"{record['id']}  {one_line(record['text'], 100)}"


def _print_trail(entries: list[AuditEvent], texts: dict[str, str] | None) -> None:
    def named(record: str | None) -> str | None:
        if record is None or texts is None:
            return None
        return f"{record[:SHORT_ID]} {texts.get(record, '(erased)')}"

    rows = [
        (
            local_time(each["at"], seconds=True),
            each["agent"],
            f"read ({each['action']})"
            if each["type"] == "read"
            else each["action"].replace("_", " "),
            " ".join(filter(None, (named(each["record"]), each.get("note")))),
        )
        for each in entries
    ]
    print_table(("When", "Who", "Did", "To"), rows, "Nothing has happened yet.")
