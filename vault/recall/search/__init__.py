"""Answering one query: understanding it, then matching, scoring and ordering records."""
