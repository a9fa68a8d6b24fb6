"""Storing and changing records: the one write path, and what leads into it."""
