"""Exact storage for frameworks: an agent's writes, reads and searches, and the owner's view."""
