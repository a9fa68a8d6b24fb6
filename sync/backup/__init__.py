"""Automatic backups: bundles in a folder of the owner's choice, which the recovery code opens."""
