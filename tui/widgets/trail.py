"""The audit trail in words. One briefing or one batch is one line, however many records it had."""

from dataclasses import dataclass, field

from textual.content import Content

from memvault.types import Record
from tui.display import ACCENT, MUTED, line
from tui.widgets.records import covered, summary
from vault.model.text import count_of
from vault.protocol.records import AuditEvent, Trail

_VERBS = {
    "context": "was briefed on",
    "recall": "recalled",
    "get": "opened",
    "create": "wrote",
    "supersede": "replaced",
    "hide": "hid",
    "cut": "cut sentences from",
    "retain": "changed the end of",
    "mark": "marked as private",
    "unmark": "took the private mark off",
    "erase": "forgot",
    "keep": "kept",
    "undo": "undid a change to",
    "request_forget": "asked to forget",
    "hook": "was briefed on",
    "authorize": "spent",
    "refuse_authorize": "was refused an approval:",
    "add_agent": "added the agent",
    "revoke_agent": "revoked the agent",
    "mute_agent": "muted",
    "unmute_agent": "unmuted",
    "change_grant": "changed the access of",
    "set_secret": "stored the credential",
    "remove_secret": "removed the credential",
    "allow_secret": "allowed",
    "disallow_secret": "disallowed",
    "use_secret": "used the credential",
    "refuse_secret": "was refused the credential",
    "change_passphrase": "changed the passphrase",
    "change_keyring": "changed where the key is kept",
    "export_key": "exported the key",
    "exclude_project": "excluded a project",
    "include_project": "included a project",
    "remove_project": "removed a project",
    "move_project": "moved a project",
    "remove_device": "removed the device",
    "start_sync": "started sync",
    "join_sync": "joined sync",
    "leave_sync": "stopped syncing",
    "mirror": "started a mirror",
    "mirror_stop": "stopped a mirror",
    "pause": "turned memory off",
    "resume": "turned memory on",
}
_REGULAR = (
    "confirm", "reject", "revoke", "complete", "reopen", "expire", "reaffirm",
    "restore", "reinstate", "merge", "configure", "export", "edit", "salvage", "repair",
)  # fmt: skip


@dataclass
class TrailEntry:
    event: AuditEvent
    records: list[Record | None] = field(default_factory=list)
    """None stands for one that has been erased."""

    @property
    def key(self) -> str:
        return " ".join(_identity(self.event))

    @property
    def mark(self) -> Content:
        is_read = self.event["type"] == "read"
        return Content.styled("← ", "$secondary") if is_read else Content.styled("→ ", ACCENT)

    @property
    def verb(self) -> str:
        action = self.event["action"]
        if action == "create" and all(r and r["kind"] == "turn" for r in self.records):
            return "recorded"
        if action in _REGULAR:
            return f"{action.removesuffix('e')}ed"
        if self.event["type"] == "read":
            return _VERBS.get(action, "was shown")
        return _VERBS.get(action) or action.replace("_", " ")

    @property
    def words(self) -> Content:
        if len(self.records) > 1 or (self.records and self.event["action"] == "erase"):
            what = Content(count_of(len(self.records), "record"))
        elif self.records:
            what = named(self.records[0])[2:]
        else:
            what = line(self.event.get("note") or "")
        return line(self.verb, MUTED) + " " + what


def named(record: Record | None) -> Content:
    return summary(covered(record)) if record else Content.styled("× a forgotten record", MUTED)


def trail_entries(trail: Trail) -> list[TrailEntry]:
    entries: dict[tuple[str, ...], TrailEntry] = {}
    for event in trail["items"]:
        entry = entries.setdefault(_identity(event), TrailEntry(event))
        if event["record"]:
            entry.records.append(trail["records"].get(event["record"]))
    return list(entries.values())


def _identity(event: AuditEvent) -> tuple[str, ...]:
    return (event["at"], event["agent"], event["type"], event["action"], event.get("note") or "")
