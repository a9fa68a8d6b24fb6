"""Rebuilds the clause model from the text in this folder. It is not part of the wheel."""
