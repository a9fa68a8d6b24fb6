"""What the bridge and the hooks read from the environment that their client gives them."""

import os


def is_temporary() -> bool:
    return os.environ.get("MEMVAULT_TEMPORARY", "").strip().lower() in ("1", "true", "yes", "on")


def working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:  # The folder was deleted under the client.
        return None


def is_within(folder: str, parent: str) -> bool:
    return (folder.rstrip(os.sep) + os.sep).startswith(parent.rstrip(os.sep) + os.sep)
