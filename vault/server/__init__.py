"""The daemon, its socket protocol and the Python client."""
