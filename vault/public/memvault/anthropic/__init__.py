"""Anthropic's memory tool, with its files in the vault. Install with `memvault[anthropic]`."""

from memvault.extras import requiring

with requiring("anthropic"):
    from memvault.anthropic.tool import AsyncMemvaultMemoryTool, MemvaultMemoryTool

__all__ = ["AsyncMemvaultMemoryTool", "MemvaultMemoryTool"]
