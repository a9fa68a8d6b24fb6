"""Finds what is worth keeping in a user's words, with a small trained model."""

from vault.triage.spotting import Clause, sensitivity, spot

__all__ = ["Clause", "sensitivity", "spot"]
