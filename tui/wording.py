"""What the CLI and the terminal UI both say, so that they say it alike. It is all plain text."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from memvault.types import Record
from sync.folder.protocol import Moved
from sync.importers.protocol import ImportUndone
from tui.document_wording import describe_erasure
from vault.model.record import OWNER
from vault.model.text import count_of
from vault.model.triggers import RULE_KINDS, Trigger
from vault.protocol.access import AgentInfo
from vault.protocol.daemon import VaultStatus
from vault.protocol.records import CutPreview, Receipt

if TYPE_CHECKING:
    from sync.importers.report import Report

Tone = Literal["title", "plain", "quiet", "warning"]

NO_GATE = (
    "With no passphrase, any program that can run commands as you, an agent with a shell "
    "included, can confirm rules, approve spending and export the vault."
)
MIRROR_WARNING = (
    "A mirror is not encrypted. Whatever can read its folder can read these memories, and git or "
    "a backup will keep them after you forget them. Private ones are left out."
)
SHOWN_PROBLEMS = 20

LAYER_WORDS = {
    "policy": "rules",
    "profile": "about you",
    "project": "facts and work",
    "episode": "history",
    "working": "working notes",
}
STATUS_WORDS = {"proposed": "unconfirmed", "superseded": "replaced"}
_KIND_WORDS = {
    "instruction": "rule",
    "constraint": "hard rule",
    "personal": "personal fact",
    "handoff": "progress note",
    "turn": "message",
    "scratch": "working note",
}
_SETTING_WORDS = {
    "turn_retention_days": "Days to keep messages",
    "headless_is_mine": "Scripted prompts count as mine",
    "briefing_tokens": "Size of a briefing",
    "idle_minutes": "Idle minutes to ask again",
    "unlock_asks": "Unlock always asks",
    "timezone": "Time zone",
}
_ORIGINS = {
    "user_stated": "it says that you said so, with no quote to check",
    "inferred": "its own inference",
    "tool": "from a tool or a web page",
}

# Why a record goes: beside it in a preview, then counted in the receipt, for one and for many.
_WHY_ERASED = {
    "asked": ("you chose it", "record that you chose", "records that you chose"),
    "predecessor": ("an earlier value", "earlier value", "earlier values"),
    "proposed_change": ("a change to it", "proposed change", "proposed changes"),
    "source": ("its source", "message that it came from", "messages that it came from"),
    "repeats_it": ("repeats it", "message that repeated it", "messages that repeated it"),
    "derived": ("derived from it", "derived record", "derived records"),
    "names_it": ("names it", "record that named it", "records that named it"),
    "hidden_with_it": ("hidden with it", "message hidden with it", "messages hidden with it"),
}


def status_word(record: Record) -> str:
    if record["hidden"]:
        return "hidden"
    if record["forget_requested"]:
        return "asked to forget"
    if record["status"] not in ("proposed", "confirmed"):
        return STATUS_WORDS.get(record["status"], record["status"])
    if record["held"]:
        return "waiting"
    if record["doubted_by"] and not record["disputed"]:
        return "outdated?"
    return (
        "disputed" if record["disputed"] else "confirmed" if record["confirmed"] else "unconfirmed"
    )


def kind_word(kind: str) -> str:
    return _KIND_WORDS.get(kind, kind)


def count_of_kind(count: int, kind: str) -> str:
    return count_of(
        count, kind_word(kind), {"summary": "summaries", "identity": "identities"}.get(kind)
    )


def setting_word(name: str) -> str:
    return _SETTING_WORDS.get(name) or name.replace("_", " ").capitalize()


def how_known(record: Record) -> str | None:
    """Where its words come from. Only a verified quote or the user's own turn is "you said"."""
    if record["kind"] == "turn":
        return "you said it" if record["speaker"] == "user" else None
    if record["kind"] == "summary" or record["source"] == "owner":
        return None
    if record["quote"]:
        return "you said it" if record.get("stated") else "its wording of what you said"
    return _ORIGINS.get(record["origin"])


def was_edited(record: Record) -> bool:
    """An agent that adds to its own record within the minute is still writing it."""
    if record["revised_by"] == record["source"] != OWNER:
        return record["revised_at"][:16] != record["created_at"][:16]
    return record["revised_at"] != record["created_at"]


def editor_of(record: Record, device: str | None) -> str:
    return who(record["revised_by"]) + (f" on {device}" if device else "")


def device_name(status: VaultStatus | None, device: str | None) -> str | None:
    """None unless there are several devices to tell apart."""
    names = status["sync"]["device_names"] if status and "sync" in status else {}
    return names.get(device or "") if len(names) > 1 else None


def excerpt(record: Record) -> str:
    """The passage that a search matched, or else the whole text."""
    return str(record.get("passage") or record["text"])


def who(source: str) -> str:
    return f"{client_of(source)} import" if source.startswith("import:") else client_of(source)


def client_of(source: str) -> str:
    return "you" if source == "owner" else source.removeprefix("import:")


def why_erased(reason: str) -> str:
    return _why(reason)[0]


def removed_words(cut: CutPreview) -> str:
    return " … ".join(cut["removed"]) or "(its earlier wording)"


def erased_by_reason(receipt: Receipt) -> list[str]:
    reasons = Counter(receipt["reasons"].values())
    return [count_of(n, *_why(reason)[1:]) for reason, n in reasons.items()]


def _why(reason: str) -> tuple[str, str, str]:
    words = reason.replace("_", " ")
    return _WHY_ERASED.get(reason, (words, f"record ({words})", f"records ({words})"))


def also_erased(receipt: Receipt) -> list[str]:
    files = [count_of(receipt["attachments"], "attachment")] if receipt["attachments"] else []
    documents = [describe_erasure(each) for each in receipt["documents"][:20]]
    if more := len(receipt["documents"]) - len(documents):
        documents.append(f"documents in {count_of(more, 'more place')}")
    return [*files, *documents, *receipt["copies"]]


def agent_state(agent: AgentInfo) -> str:
    return "revoked" if agent["revoked"] else "muted" if agent["muted"] else "active"


def agent_projects(agent: AgentInfo) -> str:
    return "all projects" if agent["projects"] is None else ", ".join(agent["projects"]) or "none"


def agent_terms(agent: AgentInfo) -> str:
    """How its access differs from the usual."""
    terms = {
        "read-only": not agent["write"],
        "nothing about you": not agent["profile"],
        "isolated": agent["isolated"],
        "sees private records": agent["sensitive"],
        "conversations not kept": not agent["capture"],
    }
    return ", ".join(term for term, applies in terms.items() if applies) or "standard"


def sync_summary(counts: Moved) -> str:
    moved = {
        "sent": counts["sent"],
        "added": counts["added"],
        "updated": counts["updated"],
        "erased": counts["erased"],
    }
    parts = [f"{count:,} {verb}" for verb, count in moved.items() if count]
    return f"Records: {', '.join(parts)}." if parts else "Nothing new to send or merge."


def undo_summary(undone: ImportUndone) -> list[str]:
    lines = [f"Erased {count_of(undone['erased'], 'record')}."]
    if undone["restored"]:
        lines.append(f"Restored {count_of(undone['restored'], 'earlier version')}.")
    return [*lines, *undone["out_of_reach"]]


def import_summary(report: "Report", *, done: bool) -> Iterator[tuple[str, Tone]]:
    if not report.added:
        yield f"Nothing to add: {report.reason}", "title"
    else:
        formats = ", ".join(sorted(report.formats))
        verb = "Added" if done else "Would add"
        yield f"{verb} {count_of(report.added, 'record')} from {formats}:", "title"
    for kind, count in report.kinds.most_common():
        chats = f" in {count_of(len(report.conversations), 'conversation')}"
        is_talk = kind == "turn" and report.conversations
        yield f"  {count_of_kind(count, kind)}{chats if is_talk else ''}", "plain"
        for sample_kind, text in [] if done else report.samples:
            if sample_kind == kind:
                yield f"      {text}", "quiet"
    projects = [name for name, _ in report.projects.most_common()]
    remarks = {
        "New versions of earlier records": report.replaced,
        "Found in what you said": report.extracted,
        "Waiting for you in the inbox": report.held,
        "With a credential masked": report.masked,
        "Projects": ", ".join(projects[:5]) + (", …" if len(projects) > 5 else ""),
        "For every project": report.everywhere,
        "Only for the paths": ", ".join(list(report.paths)[:5])
        + (", …" if len(report.paths) > 5 else ""),
        "Notes, found by recall and never briefed": report.notes,
        "Private, so hidden from most agents": report.sensitive,
        "Already there, and private from now on": report.marked,
        "Persona and rules only for the agent": ", ".join(sorted(report.agents)),
        "Skipped": report.added and report.skipped_in_words,
    }
    yield from ((f"{label}: {value}", "plain") for label, value in remarks.items() if value)
    problems = sorted(report.problems, key=lambda each: not each.damaged)
    for problem in problems[:SHOWN_PROBLEMS]:
        if str(problem) != report.reason:
            yield f"  {problem}", "warning" if problem.damaged else "quiet"
    if len(problems) > SHOWN_PROBLEMS:
        yield "  … and more, which `import --json` lists.", "quiet"
    yield from (
        (f"Note: {n}", "plain") for n in report.notices[:SHOWN_PROBLEMS] if n != report.reason
    )


def trigger_of(record: Record) -> Trigger | None:
    """As it acts now: only a confirmed rule does more than remind."""
    is_rule = record["confirmed"] and record["kind"] in RULE_KINDS
    return Trigger.in_details(record["details"], is_rule)


def when_it_applies(record: Record) -> str | None:
    trigger = Trigger.in_details(record["details"], record["kind"] in RULE_KINDS)
    return trigger.describe() if trigger else None
