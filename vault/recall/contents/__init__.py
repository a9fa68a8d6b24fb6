"""What the index holds about each record, in the database and in memory."""
