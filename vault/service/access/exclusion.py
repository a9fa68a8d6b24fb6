"""An excluded folder covers all below it, other repositories included."""

import os
from pathlib import Path

from memvault.system.folders import real_path
from vault.service.access.folders import MARKER, upward_from
from vault.service.access.projects import match_project
from vault.service.access.surroundings import known_folders
from vault.service.directory import Directory


def excluded_by(directory: Directory, name_or_folder: str | None) -> str | None:
    """The excluded project that this project or folder is, or lies in."""
    if name_or_folder is None or not any(directory.projects.values()):
        return None
    match = match_project(directory, name_or_folder)
    if directory.is_excluded(match.name):
        return match.name
    if match.folder is not None:
        # A worktree may lie elsewhere, and is still that repository's.
        folders = {Path(real_path(name_or_folder)), match.folder.root}
        return next(filter(None, (_around(directory, folder) for folder in folders)), None)
    its_own = [path for path, name in known_folders(directory).items() if name == match.name]
    found = [_around(directory, folder) for folder in its_own]
    return found[0] if found and all(found) else None


def _around(directory: Directory, folder: Path) -> str | None:
    excluded = {
        _identity_on_disk(path): project
        for path, project in known_folders(directory).items()
        if directory.is_excluded(project)
    }
    for above in (folder, *folder.parents):
        if project := excluded.get(_identity_on_disk(above)):
            return project
    # A project that is known by its marker or its remote may be at a path that is new to us.
    for above in upward_from(folder):
        if os.path.exists(above / MARKER) or os.path.exists(above / ".git"):
            name = match_project(directory, str(above)).name
            if directory.is_excluded(name):
                return name
    return None


def _identity_on_disk(path: Path) -> object:
    """Only the disk knows whether two spellings, in case or by a mount, are one folder."""
    try:
        status = path.stat()
    except OSError:
        return path  # A transcript's folder may be gone.
    return (status.st_dev, status.st_ino) if status.st_ino else path
