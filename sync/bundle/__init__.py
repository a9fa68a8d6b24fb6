"""The encrypted export: a tar inside an age file. docs/format.md specifies it."""
