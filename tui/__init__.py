"""What a person touches: the command line and the terminal UI."""
