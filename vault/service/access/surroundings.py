"""What the folders around a folder say about the project that it is part of."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vault.service.access.folders import Folder, branches_of, identify, upward_from
from vault.service.directory import Directory

_MANIFESTS = (
    "pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "Gemfile",
    "composer.json", "CMakeLists.txt", "Makefile", "AGENTS.md", "CLAUDE.md",
)  # fmt: skip
_HOLDS_PROJECTS = re.compile(
    r"desktop|documents|downloads|dropbox|onedrive|te?mp|code|src|dev|git|github|repos|work"
    r"|workspaces?|\w*projects|clients|home|users|opt|srv|var|mnt",
    re.IGNORECASE,
)
_HOLDS_WORKTREES = re.compile(r"(.*?)[._-]?(?:worktrees?|workspaces)")


def known_folders(directory: Directory) -> dict[Path, str]:
    return {
        Path(identity.removeprefix("path:")): project
        for identity, project in directory.identities.items()
        if identity.startswith("path:")
    }


def whole_of(directory: Directory, folder: Folder) -> Folder:
    """The folder itself, unless it has no marker or repository and is a part of something."""
    if folder.identities != (f"path:{folder.root}",) or os.path.exists(folder.root / ".git"):
        return folder
    whole = _repository_of_removed_worktree(directory, folder.root)
    whole = whole or _enclosing_folder(directory, folder.root)
    return (identify(whole) if whole else None) or folder


def _enclosing_folder(directory: Directory, folder: Path) -> Path | None:
    """The plain project folder that this one is a part of.

    A folder in which someone once started an agent, such as `~/code`, must not swallow the
    projects that are made in it later.
    """
    known = known_folders(directory)
    below: list[Path] = []
    for above in upward_from(folder):
        if above in known and below:
            if _has_manifest(above):
                return above
            holds_others = any(other.parent == above for other in known)
            is_container = holds_others or _HOLDS_PROJECTS.fullmatch(above.name)
            return None if is_container or any(map(_has_manifest, below)) else above
        if above in known:
            return None
        below.append(above)
    return None


def _repository_of_removed_worktree(directory: Directory, folder: Path) -> Path | None:
    """Git forgets a worktree with its folder, so this goes by where tools and people put them."""
    known = known_folders(directory)
    gone = [above for above in upward_from(folder) if not above.exists()]
    if not gone or any(above in known for above in gone):
        return None
    repositories = [path for path in known if os.path.isdir(path / ".git")]
    repositories += [path for path in _namesakes(gone[-1], folder) if os.path.isdir(path / ".git")]
    found = [path for path in dict.fromkeys(repositories) if _was_worktree(folder, gone[-1], path)]
    return found[0] if len(found) == 1 else None


def _has_manifest(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in _MANIFESTS)


def _namesakes(top: Path, folder: Path) -> Iterator[Path]:
    """Where its repository would be, if no agent has worked there yet."""
    for cut in list(re.finditer(r"[._-]", top.name))[:8]:
        if cut.start() > 1:
            yield top.with_name(top.name[: cut.start()])
    for above in folder.parents:
        if (holder := _HOLDS_WORKTREES.fullmatch(above.name)) and holder[1].strip("."):
            yield above.with_name(holder[1])


def _was_worktree(folder: Path, top: Path, repository: Path) -> bool:
    """`top` is the highest part of the folder's path that is gone."""
    for position, part in enumerate(folder.parts):
        holder = _HOLDS_WORKTREES.fullmatch(part)
        if holder and repository.name in (holder[1], *folder.parts[position + 1 : position + 3]):
            return True
    if os.path.isdir(repository / ".git" / "worktrees" / top.name):
        return True  # It was deleted, and git has not noticed yet.
    if top.parent != repository.parent:
        return False
    # `git worktree add ../shop-refunds` leaves a branch of that name, or of its ending.
    ending = re.sub(rf"^{re.escape(repository.name)}[._-]+", "", top.name)
    if ending != top.name and re.match(r"(?:wt|worktree)(?![a-z])", ending):
        return True
    names = {top.name, ending}
    return any(
        names & {branch.replace("/", "-"), branch.rpartition("/")[2]}
        for branch in branches_of(repository)
    )
