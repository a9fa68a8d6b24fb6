"""What the bridge and the hooks read from the environment that their client gives them."""

import os

from memvault.system.ancestry import parent_and_command


def is_temporary() -> bool:
    return os.environ.get("MEMVAULT_TEMPORARY", "").strip().lower() in ("1", "true", "yes", "on")


def working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:  # The folder was deleted under the client.
        return None


def is_within(folder: str, parent: str) -> bool:
    folder, parent = os.path.normcase(folder), os.path.normcase(parent)
    return (folder.rstrip(os.sep) + os.sep).startswith(parent.rstrip(os.sep) + os.sep)


def client_arguments(program: str) -> list[str] | None:
    """The arguments of the client that started this process, through at most two shells."""
    process = os.getppid()
    for _ in range(3):
        try:
            process, words = parent_and_command(process)
        except (OSError, ValueError):
            return None
        for position, word in enumerate(words[:4]):  # It may follow `node` and node's options.
            if os.path.basename(word).partition(".")[0] == program:
                return words[position + 1 :]
            if position and not word.startswith("--"):
                break
    return None


def client_process() -> int | None:
    """The process that ran this hook, through a shell or directly."""
    process = os.getppid()
    try:
        parent, words = parent_and_command(process)
    except (OSError, ValueError):
        return None
    is_shell = os.path.basename(words[0]).endswith("sh") and any(
        w.endswith("c") for w in words[1:3]
    )
    return parent if is_shell else process
