"""Reading a user's turn: their own words, repeats, and requests to forget."""
