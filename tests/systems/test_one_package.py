"""Only `memvault.system` knows which system this is, or calls what some system lacks."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "vault/public/memvault/system"
MODULES = {"_winapi", "ctypes", "fcntl", "grp", "msvcrt", "pty", "pwd", "resource", "select"}
MODULES |= {"readline", "termios", "tty", "winreg"}
NAMES = {
    "sys": "platform getwindowsversion",
    "platform": "system machine uname mac_ver win32_ver",
    "os": "name uname getuid geteuid fork killpg setsid fchmod fchown fsync O_NOFOLLOW O_NONBLOCK",
    "signal": "SIGALRM SIGHUP SIGKILL SIGPIPE SIGBREAK alarm setitimer",
    "socket": "AF_UNIX SO_PEERCRED",
}
FORBIDDEN = MODULES | {f"{module}.{name}" for module in NAMES for name in NAMES[module].split()}
# `doctor` prints these, and decides nothing by them.
ALLOWED = {"tui/cli/diagnosis.py": {"platform.system", "platform.machine"}}


def system_specific(source):
    used = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                used |= {each.name for each in names}
            case ast.ImportFrom(module, names):
                used |= {module, *(f"{module}.{each.name}" for each in names)}
            case ast.Attribute(ast.Name(module), name):
                used.add(f"{module}.{name}")
            case ast.Call(
                ast.Name("hasattr" | "getattr"), [ast.Name(module), ast.Constant(name), *_]
            ):
                used.add(f"{module}.{name}")
    return used & FORBIDDEN


def test_no_other_module_asks_which_system_this_is():
    found = {}
    for path in (path for top in ("vault", "sync", "tui") for path in (ROOT / top).rglob("*.py")):
        if PACKAGE not in path.parents and (used := system_specific(path.read_bytes())):
            found[path.relative_to(ROOT).as_posix()] = used
    assert found == ALLOWED


@pytest.mark.parametrize(
    "source", ["import fcntl", "from sys import platform", "os.name == 'nt'", "hasattr(os, 'fork')"]
)
def test_each_way_of_asking_is_seen(source):
    assert system_specific(source)
