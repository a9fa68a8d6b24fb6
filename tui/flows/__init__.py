"""What the owner can do, each as a short conversation: ask, call the daemon, report."""
