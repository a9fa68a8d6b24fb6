"""One memory on several machines, through any shared folder. See docs/sync-format.md."""
