"""Keeping the vault sound: checks, repair and housekeeping."""
