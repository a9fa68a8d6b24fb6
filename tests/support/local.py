"""An open vault inside the test's own process, with a clock that the test moves."""

from sync.daemon import ReplicatedVault
from tests.support.vaults import PASSPHRASE, create_test_vault
from vault.home import Home
from vault.keys.slots import KeyFile
from vault.service.vault import wall_clock


class Clock:
    def __init__(self):
        self.offset = 0

    def __call__(self):
        return wall_clock() + self.offset

    def advance(self, microseconds):
        self.offset += microseconds


def open_local_vault(folder):
    """Close it when done. `vault.now.advance(DAY)` moves its clock."""
    home = Home(folder)
    if not home.has_vault:
        create_test_vault(home)
    key_file = KeyFile(home.keys)
    keys = key_file.unlock_with_passphrase(PASSPHRASE)
    return ReplicatedVault(home, key_file, keys, Clock())
