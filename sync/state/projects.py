"""After a merge, follow a project that another device renamed, or knows by another name."""

from collections.abc import Iterable
from dataclasses import replace

from sync.state.fields import device_of
from sync.state.shapes import ProjectIdentity
from vault.service.access.projects import merge_projects
from vault.service.caller import Caller
from vault.service.vault import Vault


def follow_projects(
    vault: Vault, caller: Caller, relinked: Iterable[tuple[str, ProjectIdentity]]
) -> None:
    """Move what is left of each old project: its records, its local folders and its grants."""
    for old, link in relinked:
        new = vault.directory.identities[link.identity]
        if new != old and _is_left_behind(vault, old, link):
            merge_projects(vault, replace(caller, passed_gate=True), old, new)


def _is_left_behind(vault: Vault, old: str, link: ProjectIdentity) -> bool:
    directory = vault.directory
    if not {old, directory.identities[link.identity]} <= directory.projects.keys():
        return False
    # A fork shares its first commit with the original, and keeps its own remote.
    if any(p == old and not i.startswith("path:") for i, p in directory.identities.items()):
        return False
    # The device that renamed it may since have started a new project under the old name.
    with vault.reading() as everything:
        condition = "project = ? AND revision > ? AND substr(revision, 18) = ?"
        renamed = link.identity == f"marker:{old}"
        return not (
            renamed and everything.count(condition, old, link.stamp, device_of(link.stamp), most=1)
        )
