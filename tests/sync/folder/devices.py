"""Vaults that sync only when a test says so, and a look inside their folders."""

import shutil

from sync.folder import envelope
from sync.folder.engine import Engine
from sync.folder.envelope import Unreadable
from sync.folder.link import PATIENCE_SECONDS
from tests.sync.vaults import OWNER


class Device(Engine):
    def __init__(self, vault, folder):
        super().__init__(vault)
        self.folder = folder

    def begin(self):
        self.start(OWNER, self.folder, "first")
        return self.code()["code"]

    def pair(self, code, name=None):
        self.join(OWNER, self.folder, code, name)
        return self

    def problems(self):
        return sorted(each["code"] for each in self.view["problems"])

    def lose_patience(self):
        """As if every missing file had been missing for long enough."""
        missed = self.link._missed_since
        missed.update({name: since - PATIENCE_SECONDS for name, since in missed.items()})


def files_in(folder, pattern="*"):
    """In the order in which they were written."""
    paths = sorted(folder.glob(pattern), key=lambda each: each.stat().st_mtime_ns)
    return {each.name: each.read_bytes() for each in paths}


def copy_files(source, target):
    shutil.copytree(source, target, dirs_exist_ok=True)


def readable_in(folder, device):
    """The lines of every file that the device's keys open."""
    lines = []
    for sealed in files_in(folder).values():
        try:
            lines += envelope.unseal(sealed, device.link.membership.identities).lines
        except Unreadable as error:
            assert error.fault == "other_key"
    return b"\n".join(lines).decode()
