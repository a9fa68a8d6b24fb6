"""Where each system keeps things, and how it spells a path. In strings, for the hook's sake."""

import os
import sys


def data_folder(*, use_environment: bool = True) -> str:
    """For programs' data that stays on this machine."""
    environment = os.environ if use_environment else {}
    if sys.platform == "win32":
        return _absolute(environment.get("LOCALAPPDATA") or "~/AppData/Local")
    if sys.platform == "darwin":
        return settings_folder()
    return _absolute(environment.get("XDG_DATA_HOME") or "~/.local/share")


def settings_folder(*, xdg_on_macos: bool = False) -> str:
    """For desktop programs' settings. Some of them keep to `~/.config` on macOS."""
    if sys.platform == "win32":
        return _absolute(os.environ.get("APPDATA") or "~/AppData/Roaming")
    if sys.platform == "darwin":
        return _absolute("~/.config" if xdg_on_macos else "~/Library/Application Support")
    return _absolute(os.environ.get("XDG_CONFIG_HOME") or "~/.config")


def runtime_folder() -> str | None:
    """Where the login session's sockets are, on a system that has such a place."""
    if sys.platform == "linux":
        return os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    return None


def real_path(path: str | os.PathLike[str]) -> str:
    """The one spelling of a path: links resolved, and case and accents as they are on the disk."""
    resolved = os.path.realpath(path)
    if sys.platform == "darwin":  # Its disks ignore both, and `realpath` mends neither.
        import fcntl

        try:
            descriptor = os.open(resolved, os.O_RDONLY | os.O_NONBLOCK)
        except OSError:
            parent, name = os.path.split(resolved)
            return os.path.join(real_path(parent), name) if name else resolved
        try:
            spelled = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))
        finally:
            os.close(descriptor)
        return os.fsdecode(spelled.partition(b"\0")[0])
    return resolved


def native_path(path: str) -> str:
    """Editors on Windows write a folder as its URI does, `/c:/work`."""
    if sys.platform == "win32" and path[:1] == "/" and path[2:3] == ":":
        return os.path.normpath(path[1:])
    return path


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
