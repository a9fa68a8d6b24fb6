"""One module per use case. Every door into the vault calls these."""
