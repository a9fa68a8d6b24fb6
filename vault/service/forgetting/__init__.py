"""Erasing a record with all that carries its words."""
