"""The daemon's side of an import. It parses nothing, and imports none of the readers."""
