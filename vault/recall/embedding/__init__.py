"""Turning text into vectors: the two back ends, and downloading their models."""
