"""Following a subject through the records: its repeats, its marks, and its sensitivity."""
