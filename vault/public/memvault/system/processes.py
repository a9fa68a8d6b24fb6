"""Starting other programs, and being a daemon."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any

if sys.platform == "win32":
    from memvault.system import win32

    NO_WINDOW = subprocess.CREATE_NO_WINDOW
    _STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGBREAK)
    _START = "import subprocess, sys; subprocess.Popen(sys.argv[1:], stdin=0, stdout=1, stderr=2)"
    _GO_BETWEEN = (sys.executable, "-I", "-S", "-c", _START)
else:
    import resource

    NO_WINDOW = 0
    """The `creationflags` for a program that the daemon runs, which else opens a console."""
    _STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
    _GO_BETWEEN = ("/bin/sh", "-c", 'exec 3<&0; "$@" <&3 3<&- &', "sh")

# macOS starts a process with 256, which its connections alone could use up.
_DESCRIPTORS = 1024


def start_detached(arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a program that outlives this one and its terminal, and holds no folder in use."""
    if sys.platform == "win32":
        flags = NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        options["cwd"] = os.environ.get("SYSTEMROOT", "\\")
        try:
            # Agent clients put their servers in a job, and end all that is in it.
            free = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
            return subprocess.Popen(arguments, creationflags=free, **options)
        except PermissionError:
            return subprocess.Popen(arguments, creationflags=flags, **options)
    else:
        return subprocess.Popen(arguments, cwd="/", start_new_session=True, **options)


def start_orphan(arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a program that is not even our descendant: some clients end a server's whole tree.

    Returns a go-between that has ended. Its pipes lead to the program.
    """
    go_between = start_detached([*_GO_BETWEEN, *arguments], **options)
    go_between.wait()
    return go_between


def forbid_core_dumps() -> None:
    """One would put keys and memories on disk in the clear."""
    if sys.platform == "win32":
        win32.forbid_crash_reports()
    else:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def prepare_daemon() -> None:
    forbid_core_dumps()
    if sys.platform != "win32":
        os.umask(0o077)
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _DESCRIPTORS:
            most = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS)
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def on_stop_signals(handler: Callable[[], None]) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: handler())
