"""What past conversations did, learned and left, read from their turns with no model."""
