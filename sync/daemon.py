"""Assembles the daemon: the vault's parts and methods, and those of `sync`."""

from contextlib import ExitStack

from sync.backup.forgetting import mark_stale
from sync.backup.worker import Backups
from sync.folder.worker import FolderSync
from sync.importers.daemon import following
from sync.importers.daemon.bare_wordings import fingerprint_bare_wordings
from sync.importers.daemon.twins import fold_twins
from sync.mirror.worker import Mirrors
from sync.state.upkeep import keep_mergeable
from vault.server.methods import clients, lifecycle, memory, rules
from vault.server.registry import Api
from vault.service.assembly import OpenVault
from vault.service.change import Change

_FIRST_AREAS = (clients, lifecycle, memory, rules)


def api_on_demand() -> Api:
    """The first briefing need not wait for every other method to be imported."""
    return Api(Api.joined(area.API for area in _FIRST_AREAS).methods, load_whole=whole_api)


def whole_api() -> Api:
    from sync.backup import methods as backups
    from sync.bundle import methods as bundles
    from sync.folder import methods as folder_sync
    from sync.importers import methods as importers
    from sync.mirror import methods as mirror
    from vault.server.methods import (
        access,
        approvals,
        conversations,
        credentials,
        documents,
        model,
        records,
        screens,
        timeline,
    )

    areas = (
        *_FIRST_AREAS, records, access, approvals, credentials, conversations, model, timeline,
        documents, screens, bundles, folder_sync, importers, mirror, following, backups,
    )  # fmt: skip
    return Api.joined(area.API for area in areas)


class ReplicatedVault(OpenVault):
    def _start(self, opened: ExitStack) -> None:
        super()._start(opened)
        self.replicas = (FolderSync(self), Mirrors(self), following.Follower(self), Backups(self))
        for replica in self.replicas:
            replica.start()
            opened.callback(replica.stop)

    def _before_commit(self, change: Change) -> None:
        fold_twins(change)
        super()._before_commit(change)
        fingerprint_bare_wordings(change)
        keep_mergeable(change)
        mark_stale(change)
