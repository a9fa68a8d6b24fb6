"""Key slots, the recovery code and the OS keyring: all that holds or uses a secret."""
