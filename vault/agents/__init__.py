"""How AI clients reach the vault: the MCP bridge, lifecycle hooks, and their configuration."""
