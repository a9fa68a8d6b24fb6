"""The open vault, and a folder for each kind of use case. Every door into the vault calls these."""
