"""Finds what is worth keeping in a user's words, with a small trained model."""

from vault.triage.spotting import PROPOSALS_PER_CONVERSATION, Clause, sensitivity, spot

__all__ = ["PROPOSALS_PER_CONVERSATION", "Clause", "sensitivity", "spot"]
