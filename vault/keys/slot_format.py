"""What `keys.json` holds: the master key, wrapped once for each way of unlocking."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import BaseModel, ConfigDict, Field

from vault.files import write_atomically
from vault.model.errors import VaultError

VERSION = 1
_NONCE_BYTES = 12

Hex16 = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Hex32 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


class Wrapped(_Part):
    """The master key under AES-256-GCM. `context` ties it to one slot of one vault."""

    nonce: Annotated[str, Field(pattern="^[0-9a-f]{24}$")]
    ciphertext: Annotated[str, Field(pattern="^[0-9a-f]{96}$")]

    @classmethod
    def wrap(cls, master: bytes, key: bytes, context: bytes) -> Self:
        nonce = os.urandom(_NONCE_BYTES)
        return cls(nonce=nonce.hex(), ciphertext=AESGCM(key).encrypt(nonce, master, context).hex())

    def unwrap(self, key: bytes, context: bytes) -> bytes | None:
        nonce, ciphertext = bytes.fromhex(self.nonce), bytes.fromhex(self.ciphertext)
        try:
            return AESGCM(key).decrypt(nonce, ciphertext, context)
        except InvalidTag:
            return None


class Stretching(_Part):
    """RFC 9106's second recommendation. The bounds keep a damaged file from exhausting memory."""

    algorithm: Literal["argon2id"] = "argon2id"
    salt: Hex16
    iterations: Annotated[int, Field(ge=1, le=64)] = 3
    lanes: Annotated[int, Field(ge=1, le=16)] = 4
    memory_kib: Annotated[int, Field(ge=128, le=2 * 1024 * 1024)] = 64 * 1024


class PassphraseSlot(_Part):
    stretching: Stretching
    master: Wrapped


class KeyringSlot(_Part):
    """The keyring holds only the wrapping key, so neither it nor this file is enough alone."""

    entry: Annotated[str, Field(pattern="^key-[0-9a-f]{8}$")]
    master: Wrapped


class RecoverySlot(_Part):
    recipient: Annotated[str, Field(pattern="^age1[0-9a-z]{58}$")]
    master: Wrapped


class Slots(_Part):
    format: Literal["memvault-keys"] = "memvault-keys"
    version: Literal[1] = 1
    vault_id: Hex16
    recovery: RecoverySlot
    passphrase: PassphraseSlot | None = None
    keyring: KeyringSlot | None = None
    seal: Hex32 = "0" * 64
    """A MAC under the master key, so that editing this file cannot switch the gate off."""


def read_slots(path: Path) -> Slots:
    try:
        content = json.loads(path.read_bytes())
        version = content["version"]
        if type(version) is int and version > VERSION:
            raise VaultError(
                "unavailable",
                f"{path} was written by a newer memvault (key format {version}; this one reads "
                f"{VERSION}). Upgrade memvault. Nothing was changed.",
                "newer_format",
            )
        return Slots.model_validate(content)
    except FileNotFoundError:
        raise VaultError(
            "unavailable",
            f"{path} is missing. If there was a vault here, restore that file from a backup; "
            "otherwise run `memvault init`.",
            "key_file_missing",
        ) from None
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"{path} cannot be read: {error.strerror}. Mend that, then try again.",
            "key_file_unreadable",
        ) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged(path) from None


def write_slots(path: Path, slots: Slots) -> None:
    try:
        write_atomically(path, slots.model_dump_json(indent=2).encode() + b"\n")
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"{path} cannot be written: {error.strerror}. Mend that, then try again.",
            "key_file_unwritable",
        ) from None


def damaged(path: Path, remedy: str = "Restore it from a backup") -> VaultError:
    return VaultError(
        "unavailable", f"{path} is damaged. {remedy}. Nothing was changed.", "key_file_damaged"
    )
