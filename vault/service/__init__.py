"""The open vault, and a folder for each kind of use case. Every entry point calls these."""
