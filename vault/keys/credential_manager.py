"""keyring's Credential Manager backend, for values of any length (Windows).

The stock backend fails past 2,560 bytes, lets an entry roam to a domain's other machines, and
keeps the value that a new one replaces under a second name.
"""

import hashlib
import os

from keyring.backends.Windows import WinVaultKeyring

# Entries are UTF-16, in which a character takes up to four bytes.
_PART_CHARACTERS = 600


class CredentialManager(WinVaultKeyring):
    """A value's entry holds its start, after the names of the entries that hold the rest."""

    def __init__(self) -> None:
        self.persist = "local machine"

    def get_password(self, service: str, username: str) -> str | None:
        head = self._read(service, username)
        if head is None:
            return None
        rest = [self._read(service, name) for name in _part_names(username, head)]
        return None if None in rest else head.partition("\n")[2] + "".join(filter(None, rest))

    def set_password(self, service: str, username: str, password: str) -> None:
        """The head is written last, so a crash leaves the old value or the new."""
        old_head = self._read(service, username)
        offsets = range(0, len(password) or 1, _PART_CHARACTERS)
        start, *rest = (password[offset : offset + _PART_CHARACTERS] for offset in offsets)
        head = f"{os.urandom(4).hex()} {len(rest)}\n{start}"
        for name, part in (*zip(_part_names(username, head), rest, strict=True), (username, head)):
            self._set_password(_target(service, name), name, part)  # type: ignore[no-untyped-call]
        self._delete(service, _part_names(username, old_head))

    def delete_password(self, service: str, username: str) -> None:
        self._delete(service, [*_part_names(username, self._read(service, username)), username])

    def _read(self, service: str, name: str) -> str | None:
        value: str | None = super().get_password(_target(service, name), name)  # type: ignore[no-untyped-call]
        return value

    def _delete(self, service: str, names: list[str]) -> None:
        for name in names:
            self._delete_password(_target(service, name))  # type: ignore[no-untyped-call]


def _part_names(username: str, head: str | None) -> list[str]:
    if head is None:
        return []
    version, count = head.partition("\n")[0].split()
    return [f"{username}#{version}.{number}" for number in range(int(count))]


def _target(service: str, name: str) -> str:
    """Windows ignores case in these, so the digest keeps `Mail` apart from `mail`."""
    return f"{service}/{name}/{hashlib.sha256(name.encode()).hexdigest()[:8]}"
