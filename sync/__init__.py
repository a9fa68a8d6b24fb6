"""State that leaves or enters the vault."""
