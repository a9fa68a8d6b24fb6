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


def client_arguments(program: str) -> list[str] | None:
    """The arguments of the client that started this process, through at most two shells."""
    process = os.getppid()
    for _ in range(3):
        try:
            process, words = _parent_and_command(process)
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
        parent, words = _parent_and_command(process)
    except (OSError, ValueError):
        return None
    is_shell = os.path.basename(words[0]).endswith("sh") and any(
        w.endswith("c") for w in words[1:3]
    )
    return parent if is_shell else process


def _parent_and_command(process: int) -> tuple[int, list[str]]:
    if not os.path.isdir("/proc/self"):
        with os.popen(f"/bin/ps -o ppid=,args= -p {process}") as listing:
            parent, *words = listing.read().split()
        return int(parent), words
    with (
        open(f"/proc/{process}/stat", "rb") as status,
        open(f"/proc/{process}/cmdline", "rb") as line,
    ):
        return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(line.read()).split(
            "\0"
        )
