"""Projects: finding one from a name or a folder, and renaming, merging and excluding them."""

import os
import shlex
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from vault.model.complaints import did_you_mean
from vault.model.draft import refuse_secrets
from vault.model.errors import VaultError
from vault.model.text import one_line, require_label, require_storable
from vault.protocol.access import FoundProject, ProjectInfo
from vault.service.access.agents import save_grant
from vault.service.access.folders import IDENTITY_KINDS, Folder, identify
from vault.service.access.surroundings import whole_of
from vault.service.caller import THE_VAULT, Caller
from vault.service.directory import Directory
from vault.service.vault import Vault
from vault.store import directory as tables
from vault.store import documents, totals


class Match(NamedTuple):
    name: str | None
    folder: Folder | None = None
    maybe_moved_from: str | None = None


def match_project(
    directory: Directory, name_or_folder: str | None, *, alone: bool = False
) -> Match:
    """Which project is meant. Changes nothing. `alone` keeps a plain folder from its parent's."""
    if name_or_folder is None:
        return Match(None)
    if not os.path.isabs(name_or_folder):
        return Match(_checked_name(name_or_folder))
    if len(name_or_folder) > 4096:
        raise VaultError("too_large", "`project` is over the limit of 4,096 characters.")
    try:
        folder = identify(Path(require_storable(name_or_folder, "project")))
        if folder is not None and not alone:
            folder = whole_of(directory, folder)
    except OSError as error:
        raise VaultError(
            "invalid", f"That folder cannot be read ({error.strerror}). Name the project instead."
        ) from None
    if folder is None:
        return Match(None)
    name = _known_project(directory, folder) or _free_name(directory, folder)
    return Match(name, folder, _lost_namesake(directory, folder, name))


def enter_project(vault: Vault, name_or_folder: str | None, *, alone: bool = False) -> Match:
    """Find the project, create it if it is new, and learn how to recognise its folder."""
    match = match_project(vault.directory, name_or_folder, alone=alone)
    if not _is_news(vault.directory, match):
        return match
    with vault.change(THE_VAULT) as change:
        match = match_project(vault.directory, name_or_folder, alone=alone)
        change.ensure_project(match.name)
        for identity in _unlearned(vault.directory, match):
            tables.link_identity(change.connection, identity, match.name)
    return match


def relink_notice(match: Match) -> str | None:
    if match.maybe_moved_from is None or match.name is None:
        return None
    return (
        f"This folder may be the project {match.maybe_moved_from!r}, whose folder is gone. If it "
        f"is, the owner can run: memvault project merge {shlex.quote(match.name)} "
        f"{shlex.quote(match.maybe_moved_from)}"
    )


def list_projects(vault: Vault) -> list[ProjectInfo]:
    with vault.database.read() as connection:
        sizes = totals.by_project(connection)
    directory = vault.directory
    return [
        {
            "name": name,
            "excluded": excluded,
            "records": sizes.get(name, 0),
            "identities": _identities_of(directory, name),
        }
        for name, excluded in directory.projects.items()
    ]


def require_project(vault: Vault, name_or_folder: str) -> str:
    name = match_project(vault.directory, name_or_folder).name
    if name is None or name not in vault.directory.projects:
        hint = did_you_mean(name or "", vault.directory.projects)
        raise VaultError(
            "not_found",
            f"There is no project {one_line(name_or_folder, 80)!r}.{hint} See `memvault project "
            "list`.",
        )
    return name


def find_project(directory: Directory, name_or_folder: str) -> FoundProject:
    match = match_project(directory, name_or_folder)
    exists, moved = match.name in directory.projects, relink_notice(match)
    hint = f" {moved}" if moved else did_you_mean(match.name or "", directory.projects)
    return {"name": match.name, "exists": exists, "hint": "" if exists else hint}


def remove_project(vault: Vault, caller: Caller, name_or_folder: str) -> str:
    """Only an empty one. Erasing is `forget`'s work, with its preview and its receipt."""
    name = require_project(vault, name_or_folder)
    with vault.change(caller) as change:
        quoted, directory, connection = shlex.quote(name), vault.directory, change.connection
        if totals.by_project(connection).get(name) or documents.namespaces(connection, None, name):
            raise VaultError(
                "invalid",
                f"The project {name!r} is not empty, so it stays. First run `memvault forget "
                f"--project {quoted}`, or move it with `memvault project merge {quoted} OTHER`.",
                "project_not_empty",
            )
        if directory.is_excluded(name):
            raise VaultError(
                "invalid",
                f"The project {name!r} is excluded, and removing it would turn memory on there. "
                f"If you mean that, first run `memvault project include {quoted}`.",
            )
        tables.remove_project(connection, name)
        for agent in directory.agents.values():
            if name in (names := agent.grant.projects or ()):
                left = tuple(each for each in names if each != name)
                save_grant(change, agent.name, replace(agent.grant, projects=left))
        change.note("remove_project")
    return name


def set_excluded(vault: Vault, caller: Caller, name_or_folder: str, excluded: bool) -> str:
    name = enter_project(vault, name_or_folder, alone=True).name
    if name is None:
        raise VaultError("invalid", "That folder has no project. Name one, or pause all memory.")
    with vault.change(caller) as change:
        tables.set_excluded(change.connection, name, excluded)
        change.note("exclude_project" if excluded else "include_project")
    return name


def rename_project(vault: Vault, caller: Caller, old: str, new: str) -> int:
    if os.path.isabs(new) or _checked_name(new) in vault.directory.projects:
        raise VaultError(
            "invalid",
            f"{new!r} is a path or an existing project. Choose another name, or use "
            "`memvault project merge`.",
        )
    return _move(vault, caller, require_project(vault, old), _checked_name(new))


def merge_projects(vault: Vault, caller: Caller, source: str, target: str) -> int:
    source, target = require_project(vault, source), require_project(vault, target)
    if source == target:
        raise VaultError("invalid", "Those are one project already. Name two different ones.")
    caller.require_gate("Merging projects widens what their agents see, and so")
    return _move(vault, caller, source, target)


def _move(vault: Vault, caller: Caller, old: str, new: str) -> int:
    directory = vault.directory
    with vault.change(caller) as change:
        change.ensure_project(new)
        records = change.records.where("project = ?", old)
        # An agent that still asks for the old name would find a project with no rules.
        if any(each.layer == "policy" and each.is_current(change.now) for each in records):
            caller.require_gate("Moving a project's rules")
        for record in records:
            change.revise(record, project=new)
        for identity in (*_identities_of(directory, old), f"marker:{old}"):
            tables.link_identity(change.connection, identity, new)
        if directory.is_excluded(old):
            tables.set_excluded(change.connection, new, True)
        tables.move_project(change.connection, old, new, is_rename=new not in directory.projects)
        documents.move_project(change.connection, old, new)
        for agent in directory.agents.values():
            if old in (names := agent.grant.projects or ()):
                moved = tuple(dict.fromkeys(new if name == old else name for name in names))
                save_grant(change, agent.name, replace(agent.grant, projects=moved))
        change.note("move_project")
    return len(records)


def _checked_name(name: str) -> str:
    refuse_secrets(require_label(name, "project"), "project")
    return name.strip()


def _known_project(directory: Directory, folder: Folder) -> str | None:
    strongest = folder.identities[0]
    if strongest.startswith("marker:"):
        return directory.identities.get(strongest) or _checked_name(folder.name)
    for position, identity in enumerate(folder.identities):
        project = directory.identities.get(identity)
        if project is None:
            continue
        # A fork shares a first commit, and a new repository can take an old one's path. So a weak
        # identity counts only if none of the project's stronger ones contradicts this folder.
        stronger = {_kind(each) for each in folder.identities[:position]}
        theirs = _identities_of(directory, project)
        same_place = _kind(identity) == "commit" and folder.identities[-1] in theirs
        if same_place or not any(_kind(each) in stronger for each in theirs):
            return project
    return None


def _free_name(directory: Directory, folder: Folder) -> str:
    """The folder's name, unless another folder has it. A project made by name alone is adopted."""
    taken = set(directory.identities.values())
    plain = one_line(folder.name, 90) or "project"
    qualified = f"{one_line(folder.root.parent.name, 90)}/{plain}".lstrip("/")
    names = chain((plain, qualified), (f"{qualified}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def _lost_namesake(directory: Directory, folder: Folder, name: str) -> str | None:
    """A plain folder is known only by its path, so a move cannot be told from a new folder."""
    if len(folder.identities) > 1 or _kind(folder.identities[0]) != "path":
        return None
    for identity, project in directory.identities.items():
        path = identity.removeprefix("path:")
        is_namesake = path != identity and os.path.basename(path) == folder.name
        if is_namesake and project != name and not os.path.exists(path):
            return project
    return None


def _unlearned(directory: Directory, match: Match) -> list[str]:
    """A path belongs to whatever is there now. A commit stays with the first project to show it."""
    known = directory.identities
    return [
        each
        for each in (match.folder.identities if match.folder else ())
        if each not in known or (_kind(each) == "path" and known[each] != match.name)
    ]


def _is_news(directory: Directory, match: Match) -> bool:
    if match.name is None:
        return False
    return match.name not in directory.projects or bool(_unlearned(directory, match))


def _identities_of(directory: Directory, project: str) -> list[str]:
    found = [each for each, name in directory.identities.items() if name == project]
    return sorted(found, key=lambda each: IDENTITY_KINDS.index(_kind(each)))


def _kind(identity: str) -> str:
    return identity.partition(":")[0]
