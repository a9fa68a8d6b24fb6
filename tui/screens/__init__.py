"""One module for each screen of the terminal UI."""
