"""Decides, by rules of English grammar alone, which of a user's sentences are worth keeping."""

from vault.model.triage.candidates import PROPOSALS_PER_CONVERSATION, Candidate, triage

__all__ = ["PROPOSALS_PER_CONVERSATION", "Candidate", "triage"]
