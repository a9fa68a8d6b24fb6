"""The socket's methods, a module for each area. Each module has an `API`."""
