"""The commands, a module for each group. Each module has a `register(app)`."""
