"""This vault's place in a shared folder. It is kept in the encrypted database."""

import secrets
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import Field
from pyrage import x25519

from sync.folder.roster import Member, Roster
from sync.state.fields import Portable
from vault.model.times import format_time
from vault.service.vault import Vault
from vault.store.cipher import Connection
from vault.store.meta import get_value, set_value

META_NAME = "sync"
"""The triggers in sync.sql note changes only while this value is set."""


class Membership(Portable):
    folder: str
    member: str
    signing_key: str = Field(repr=False)
    identity: str = Field(repr=False)
    roster: Roster = Field(repr=False)
    refilled_at: int | None = None
    repairs: int = 0
    """How often the database had been salvaged when the index was last started over."""
    place: str | None = None
    """The inode of the vault's folder when it joined. A copy of the folder has another."""

    @property
    def path(self) -> Path:
        return Path(self.folder)

    @property
    def me(self) -> Member:
        return next(each for each in self.roster.members if each.id == self.member)

    @property
    def signer(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self.signing_key))

    @property
    def identities(self) -> list[str]:
        return [*(key.identity for key in reversed(self.roster.keys)), self.identity]


def new_membership(vault: Vault, folder: Path, name: str, roster: Roster) -> Membership:
    seed, identity = secrets.token_bytes(32), x25519.Identity.generate()
    me = Member(
        public_key=Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw().hex(),
        recipient=str(identity.to_public()),
        recovery=vault.key_file.recovery_recipient,
        device=vault.ledger.device,
        name=name,
        joined_at=format_time(vault.now()),  # type: ignore[arg-type]
    )
    return Membership(
        folder=str(folder),
        place=place_of(vault),
        member=me.id,
        signing_key=seed.hex(),
        identity=str(identity),
        roster=roster.with_member(me),
    )


def place_of(vault: Vault) -> str:
    return str(vault.home.folder.stat().st_ino)


def load_membership(vault: Vault) -> Membership | None:
    with vault.database.read() as connection:
        stored = get_value(connection, META_NAME)
    return None if stored is None else Membership.model_validate(stored)


def save_membership(connection: Connection, membership: Membership) -> None:
    set_value(connection, META_NAME, membership.model_dump())
