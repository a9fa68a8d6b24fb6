"""Turning text into vectors: the two back ends, and the model that is in use."""
