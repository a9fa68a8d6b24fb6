"""Who shares the folder, and under which key. Two rosters join like everything else that syncs."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field
from pyrage import RecipientError, x25519

from sync.folder.codes import identity_of, new_pairing_code
from sync.state.fields import Count, DeviceId, Hex32, Label, Portable, Time
from vault.store.ledger import device_id


def _age_recipient(recipient: str) -> str:
    try:
        x25519.Recipient.from_str(recipient)
    except RecipientError:
        raise ValueError("it must be an age recipient") from None
    return recipient


def _code(code: str) -> str:
    _key_pair(code)
    return code


@lru_cache(maxsize=64)
def _key_pair(code: str) -> tuple[str, str]:
    identity = identity_of(code)
    return identity, str(x25519.Identity.from_str(identity).to_public())


Recipient = Annotated[str, AfterValidator(_age_recipient)]


class Member(Portable):
    """One pairing of one device. A device that was removed and pairs again is a new member."""

    public_key: Hex32
    recipient: Recipient
    """Opens cards, so that a new folder key reaches this member and not a removed one."""
    recovery: Recipient
    device: DeviceId
    name: Label
    joined_at: Time
    credentials: list[Label] = Field(default_factory=list)
    """Only their names, so that the owner knows what to rotate if the device is lost."""
    sees_ahead: list[DeviceId] = Field(default_factory=list)
    """The members whose clocks it finds to be ahead of its own."""
    version: Count = 0

    @property
    def id(self) -> str:
        return device_id(bytes.fromhex(self.public_key))


class FolderKey(Portable):
    code: Annotated[Label, AfterValidator(_code)]
    excludes: list[DeviceId] = Field(default_factory=list)
    """The members who had been removed when it was made."""

    @property
    def identity(self) -> str:
        return _key_pair(self.code)[0]

    @property
    def recipient(self) -> str:
        return _key_pair(self.code)[1]

    @property
    def id(self) -> str:
        return hashlib.sha256(self.recipient.encode()).hexdigest()[:16]


class Roster(Portable):
    keys: list[FolderKey] = Field(min_length=1)
    """Every key that the folder has had, the current one last."""
    members: list[Member]

    @property
    def key(self) -> FolderKey:
        return self.keys[-1]

    @property
    def removed(self) -> set[str]:
        return {member for key in self.keys for member in key.excludes}

    @property
    def active(self) -> dict[str, Member]:
        removed = self.removed
        return {each.id: each for each in self.members if each.id not in removed}

    def knows(self, key: FolderKey) -> bool:
        return any(each.code == key.code for each in self.keys)

    def joined_with(self, other: "Roster") -> "Roster":
        both = sorted((*self.members, *other.members), key=lambda m: (m.id, m.version, repr(m)))
        keys = sorted((*self.keys, *other.keys), key=lambda k: (len(k.excludes), k.code))
        return Roster(
            keys=list({each.code: each for each in keys}.values()),
            members=list({each.id: each for each in both}.values()),
        )

    def with_member(self, member: Member) -> "Roster":
        return self.joined_with(Roster(keys=self.keys, members=[member]))

    def without(self, members: Iterable[str] = ()) -> "Roster":
        """With a key that no removed member has, also after two removals at the same time."""
        removed = self.removed | set(members)
        if removed == set(self.key.excludes):
            return self
        key = FolderKey(code=new_pairing_code(), excludes=sorted(removed))
        return Roster(keys=[*self.keys, key], members=self.members)
