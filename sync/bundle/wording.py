"""A bundle, and the result of importing it, in words."""

from collections.abc import Mapping

from sync.bundle.reading import Bundle
from vault.model.presentation import Json
from vault.model.text import count_of, one_line
from vault.model.times import format_time

_NAMED_PROJECTS = 8
_NAMED_FAULTS = 20
_REASONS = {
    "unchanged": "already here",
    "duplicate": "already here under another id",
    "differs": "different here, and left as they are",
    "forgotten": "forgotten",
    "rejected": "rejected before",
    "not_current": "rejected or only requested at their source",
    "approval": "approvals, which only you can give",
    "documents": "documents of frameworks, which only your own bundle restores",
    "scratch": "scratch notes",
    "excluded": "in an excluded project",
    "echo": "nothing but a briefing",
    "unreadable": "that could not be read",
    "secret": "with a credential in an attachment or a name",
    "missing_attachment": "without their attachment",
    "damaged_here": "damaged here (run `memvault check`)",
}


def describe_bundle(bundle: Bundle) -> str:
    names = [one_line(each, 40) for each in bundle.projects[:_NAMED_PROJECTS]]
    if more := len(bundle.projects) - len(names):
        names.append(f"{more:,} more")
    projects = f" Projects: {', '.join(names)}." if names else ""
    made = format_time(bundle.manifest.created_at)[:10]
    documents = f" and {count_of(len(bundle.documents), 'document')}" * bool(bundle.documents)
    records = count_of(len(bundle.memories), "record")
    summary = f"A bundle of {records}{documents}, made on {made}.{projects}"
    return "\n".join([summary, *(f"Left out: {why}" for why in bundle.unreadable[:_NAMED_FAULTS])])


def describe_import(result: Json) -> str:
    def verb(past: str, present: str) -> str:
        return f"Would {present}" if result["dry_run"] else past

    held = f", {result['held']:,} of them held for your review" if result["held"] else ""
    lines = [f"{verb('Added', 'add')} {count_of(result['added'], 'record')}{held}."]
    if result["updated"]:
        lines.append(f"{verb('Updated', 'update')} {result['updated']:,}.")
    if result["erased"]:
        lines.append(f"{verb('Erased', 'erase')} {result['erased']:,} that its source forgot.")
    if result["documents"]:
        lines.append(f"{verb('Restored', 'restore')} {count_of(result['documents'], 'document')}.")
    if erased := result["erased_documents"]:
        lines.append(f"{verb('Erased', 'erase')} {count_of(erased, 'forgotten document')}.")
    if result["skipped"]:
        reasons = (f"{n:,} {_REASONS.get(why, why)}" for why, n in result["reasons"].items())
        lines.append(f"{verb('Skipped', 'skip')} {'; '.join(reasons)}.")
    return " ".join(lines)


def describe_left_out(left_out: Mapping[str, str]) -> str:
    """The records that an export could not take, from its result."""
    causes = [f"{name}: {one_line(why, 160)}" for name, why in left_out.items()]
    count = count_of(len(left_out), "damaged record")
    return "\n".join([f"Left out {count}. Run `memvault check`.", *causes[:_NAMED_FAULTS]])
