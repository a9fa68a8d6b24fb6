"""Conversations: triage of the user's turns as they arrive, handoffs, and closing."""
