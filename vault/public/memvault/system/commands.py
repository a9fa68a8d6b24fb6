"""Running a command so that neither it nor its children can outlive whoever started it."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import PurePath

if sys.platform == "win32":
    from memvault.system import win32

    # Without SYSTEMROOT, a program can neither open a socket nor draw random numbers.
    BASIC_VARIABLES: tuple[str, ...] = (
        *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP"),
        *("USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
    )
else:
    BASIC_VARIABLES: tuple[str, ...] = ("HOME", "USER", "LOGNAME")
    """What programs expect to find in their environment."""

_SUSPENDED = 0x4
# It reads a process group's number, then waits for its input to end, as it does when we die.
_WATCHDOG = 'read group && { read _; kill -s KILL -- "-$group"; }'


def find_program(name: str, folder: str, search_path: str) -> str | None:
    """The absolute path of what `name` means in `folder`. A bare name is never looked for there."""
    places = [folder] if os.path.dirname(name) else search_path.split(os.pathsep)
    endings = [""]
    if sys.platform == "win32":
        runnable = (".com", ".exe", ".bat", ".cmd")
        endings = [""] if name.lower().endswith(runnable) else list(runnable)
    for place in places:
        for ending in endings:
            candidate = os.path.join(place, name + ending)
            if os.path.isabs(candidate) and shutil.which(native(candidate)):
                return str(PurePath(candidate))
    return None


def native(text: str) -> str:
    """Text that reaches the system as UTF-8, whatever this process's locale."""
    return text if sys.platform == "win32" else os.fsdecode(text.encode(errors="surrogateescape"))


@contextmanager
def contained(
    arguments: Sequence[str], environment: Mapping[str, str], folder: str
) -> Iterator["subprocess.Popen[bytes]"]:
    """All that the command started is killed when the block ends, or this process does."""

    def start(flags: int = 0) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [native(argument) for argument in arguments],
            env={native(name): native(text) for name, text in environment.items()},
            cwd=native(folder),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            creationflags=flags,
        )

    if sys.platform == "win32":
        with start(_SUSPENDED | subprocess.CREATE_NO_WINDOW) as process:
            try:
                job = win32.resume_in_job(process.pid)
            except OSError:
                process.kill()
                raise
            try:
                yield process
            finally:
                win32.end_job(job, signal.SIGTERM)
    else:
        with _watchdog() as watchdog, start() as process:
            try:
                assert watchdog.stdin
                watchdog.stdin.write(b"%d\n" % process.pid)
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                watchdog.kill()


def _watchdog() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={},
        bufsize=0,
        start_new_session=True,
    )
