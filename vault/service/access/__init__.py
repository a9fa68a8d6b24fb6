"""Who is calling, from which project, and with what grant."""
