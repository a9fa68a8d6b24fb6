"""Rules at the point of action: just before a tool runs, and when a sub-agent starts."""
