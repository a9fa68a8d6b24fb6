"""What identifies the project that a folder belongs to."""

import configparser
import os
import re
import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memvault.system.files import changed_at, is_own
from memvault.system.folders import real_path
from memvault.system.processes import NO_WINDOW

MARKER = ".memvault-project"
IDENTITY_KINDS = ("marker", "remote", "commit", "path")
"""Strongest first."""

_REMOTE = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?([^/:@]+)(?::\d+/|[:/])/*(.+?)(?:\.git)?/*", re.I)
_SUBMODULE_PATH = re.compile(r'^\s*path\s*=\s*"?(.+?)"?\s*$', re.MULTILINE)
_LOCAL_PATH = re.compile(r"[/.\\]|file:|[A-Za-z]:[/\\]")


class Folder(NamedTuple):
    root: Path
    name: str
    identities: tuple[str, ...]
    """Strongest first."""
    worktree: Path | None = None
    """The top of the files being worked on, if that is not `root`."""


def identify(folder: Path) -> Folder | None:
    """None for the home folder and the root, which belong to no project."""
    folder = Path(real_path(folder))
    upward = upward_from(folder)
    if not upward:
        return None
    for above in upward:
        if name := _marker(above):
            return Folder(above, name, (f"marker:{name}",))
    for above in upward:
        if os.path.exists(above / ".git") and not _is_submodule(above, upward):
            return _repository(above)
    return Folder(folder, folder.name, (f"path:{folder}",))


def upward_from(folder: Path) -> list[Path]:
    """Stops below the home folder: a dotfiles repository there must not swallow every project."""
    home, upward = Path(real_path(Path.home())), [folder, *folder.parents][:-1]
    return upward[: upward.index(home)] if home in upward else upward


def branches_of(repository: Path) -> list[str]:
    return _git(repository, "for-each-ref", "--format=%(refname:short)", "refs/heads")


def _is_submodule(folder: Path, upward: list[Path]) -> bool:
    for above in upward[upward.index(folder) + 1 :]:
        if os.path.isfile(above / ".gitmodules") and os.path.exists(above / ".git"):
            listed = (above / ".gitmodules").read_text("utf-8", "replace")
            if folder.relative_to(above).as_posix() in _SUBMODULE_PATH.findall(listed):
                return True
    return False


def _marker(folder: Path) -> str | None:
    path = folder / MARKER
    try:
        # In a shared folder such as /tmp, another user could plant one.
        if not path.is_file() or not is_own(path):
            return None
        with path.open("rb") as file:
            start = file.read(1024)
    except OSError:
        return None
    encoding = "utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = start.decode(encoding, errors="replace").strip().splitlines()
    return lines[0].strip() if lines else folder.name


def _repository(root: Path) -> Folder:
    # Git touches these whenever a commit or a remote could have changed the answer.
    signature = tuple(
        _changed_at(root / name) for name in (".git", ".git/config", ".git/logs/HEAD")
    )
    return _ask_git(root, signature)


@lru_cache(maxsize=256)
def _ask_git(root: Path, _signature: tuple[int, ...]) -> Folder:
    common = _git(root, "rev-parse", "--path-format=absolute", "--git-common-dir")
    main = Path(common[0]).parent if common and Path(common[0]).name == ".git" else root
    identities = []
    remotes = _remotes(root) if common else _remotes_without_git(root)
    url = remotes.get("remote.origin.url") or next(iter(remotes.values()), "")
    # A clone of a local folder names a path, which says nothing that the first commit does not.
    if not _LOCAL_PATH.match(url) and ":" in url and (found := _REMOTE.fullmatch(url)):
        identities.append(f"remote:{found[1]}/{found[2]}".lower())
    if commits := _git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD"):
        identities.append(f"commit:{commits[-1]}")
    return Folder(main, main.name, (*identities, f"path:{main}"), None if root == main else root)


def _remotes(root: Path) -> dict[str, str]:
    lines = _git(root, "config", "--get-regexp", r"^remote\..*\.url$")
    return dict(line.split(" ", 1) for line in lines if " " in line)


def _remotes_without_git(root: Path) -> dict[str, str]:
    """On Windows, git often lives inside an editor, and is on no PATH."""
    file = root / ".git" / "config"
    config = configparser.ConfigParser(strict=False, interpolation=None, allow_no_value=True)
    with suppress(OSError, UnicodeError, configparser.Error):
        if file.is_file() and is_own(file):  # Git does not trust another user's either.
            config.read(file, "utf-8")
    urls = {section: config[section].get("url") for section in config.sections()}
    return {
        f"remote.{remote[1]}.url": url
        for section, url in urls.items()
        if url and (remote := re.fullmatch(r'remote "(.+)"', section))
    }


def _git(root: Path, *arguments: str) -> list[str]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "-C", str(root), *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=environment,
            timeout=10,
            creationflags=NO_WINDOW,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.decode(errors="replace").splitlines() if done.returncode == 0 else []


def _changed_at(path: Path) -> int:
    try:
        return changed_at(path.stat())
    except OSError:
        return 0
