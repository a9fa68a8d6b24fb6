"""The note that asks the conversation's own model about a prompt that triage was unsure of.

It states a fact and gives no order, since clients teach their models to distrust orders from a
hook. The MCP server's instructions say what to do with it. It quotes no stored text.
"""

from collections.abc import Sequence

from vault.model.briefing import SHORT_ID

_MOST_IDS = 3


def note(*, is_unsaved: bool, may_replace: Sequence[str]) -> str:
    """At most 60 tokens, and empty if there is nothing to say."""
    ids = ", ".join(f"#{record_id[:SHORT_ID]}" for record_id in may_replace[:_MOST_IDS])
    if is_unsaved:
        replaces = f" It may replace {ids}." if ids else ""
        return (
            "memvault note: this prompt may hold something lasting that is not saved. "
            f"Only `remember` keeps it.{replaces}"
        )
    return f"memvault note: this prompt may replace {ids}, which is still in use." if ids else ""
