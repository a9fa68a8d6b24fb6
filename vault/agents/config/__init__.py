"""Put the vault into a client's configuration files, and take it out again."""
