"""Exports that are not encrypted: PAM for other products, Markdown to read, CSV to sort."""
