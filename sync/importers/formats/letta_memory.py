"""The Markdown files in which Letta keeps an agent's memory blocks."""

from collections.abc import Iterator
from dataclasses import replace

from sync.importers.formats import markdown
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding


def _block(source: Source) -> str:
    """`system/persona.md` and the files in `system/persona/` are both the block `persona`."""
    parts = source.document.path.parts[-4:]
    return parts[parts.index("system") + 1].removesuffix(".md") if "system" in parts[:-1] else ""


def claims(source: Source) -> bool:
    is_persona = source.document.name == "persona.md" and not markdown.is_in_obsidian(
        source.document
    )
    return is_persona or (
        source.document.suffix == ".md" and _block(source) in ("persona", "human")
    )


def read(source: Source) -> Iterator[Finding]:
    if _block(source) == "human":
        return markdown.items_of(source.note.blocks, "personal")
    parts = source.document.path.parts[:-1]
    agent = parts[parts.index("agents") + 1] if "agents" in parts[:-1] else "letta"
    persona = markdown.items_of(source.note.blocks, "identity")
    return (replace(item, for_agent=agent) for item in persona)


FORMAT = Format("letta", claims, read)
