"""The Markdown mirror: chosen scopes as plain files, whose edits come back as proposals."""
