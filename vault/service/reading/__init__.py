"""Finding and showing records: search, briefings, and the owner's views."""
