"""The owner's decisions: the inbox, undo, and the weekly review."""
