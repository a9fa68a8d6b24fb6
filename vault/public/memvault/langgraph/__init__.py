"""LangGraph's checkpointer and store, in the vault. Install with `memvault[langgraph]`."""

from memvault.extras import requiring

with requiring("langgraph"):
    from memvault.langgraph.saver import MemvaultSaver
    from memvault.langgraph.store import MemvaultStore

__all__ = ["MemvaultSaver", "MemvaultStore"]
