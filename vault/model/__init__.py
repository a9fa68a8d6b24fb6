"""Records and the rules about them: pure functions, no I/O."""
