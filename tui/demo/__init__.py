"""A throwaway vault with a small invented life in it."""
