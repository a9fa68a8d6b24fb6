"""Private, durable files. They differ by system, so they are defined in `memvault.system`."""

from memvault.system.files import make_private_folder, replacing, sync_folder, write_atomically

__all__ = ["make_private_folder", "replacing", "sync_folder", "write_atomically"]
