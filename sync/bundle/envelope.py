"""The age file around a bundle. Plaintext stays in memory, on the way in and on the way out."""

import base64
import binascii
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vault.model.errors import VaultError

PASSPHRASE_VARIABLE = "MEMVAULT_EXPORT_PASSPHRASE"

_MAGIC = b"age-encryption.org/"
_ARMOR = b"-----BEGIN AGE ENCRYPTED FILE-----"
_HEAD_BYTES = 512
_IDENTITY_BYTES = 1 << 20
_SECRET_KEY = "AGE-SECRET-KEY-"


@dataclass(frozen=True, kw_only=True)
class Lock:
    """A passphrase, or public keys. age does not allow both on one file."""

    passphrase: str | None = field(default=None, repr=False)
    recipients: tuple[str, ...] = ()

    def check(self) -> None:
        if bool(self.passphrase) == bool(self.recipients):
            raise VaultError(
                "invalid",
                "A bundle needs either a passphrase or a recipient. Type a passphrase at a "
                f"terminal, set {PASSPHRASE_VARIABLE}, or give --recipient.",
                "no_lock",
            )
        for recipient in self.recipients:
            _recipient(recipient)


@dataclass(frozen=True, kw_only=True)
class Key:
    passphrase: str | None = field(default=None, repr=False)
    identity: str | None = field(default=None, repr=False)
    """The text of an age identity file, or of an SSH private key."""

    @classmethod
    def from_file(cls, path: Path) -> "Key":
        with path.open("rb") as file:
            content = file.read(_IDENTITY_BYTES)
        # PowerShell saves the output of age-keygen as UTF-16.
        encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        return cls(identity=content.decode(encoding, "replace") or " ")


def is_age_file(head: bytes) -> bool:
    return head.startswith(_MAGIC) or head.lstrip().startswith(_ARMOR)


def needs_passphrase(source: Path | bytes) -> bool:
    """False for a file that was encrypted to a recipient."""
    if isinstance(source, Path):
        with source.open("rb") as file:
            source = file.read(_HEAD_BYTES)
    head = source[:_HEAD_BYTES].lstrip()
    if head.startswith(_ARMOR):
        try:
            head = base64.b64decode(b"".join(head[len(_ARMOR) :].split())[:64])
        except binascii.Error:
            raise _damaged() from None
    return b"\n-> scrypt " in head[:48]


def encrypt(plaintext: bytes, lock: Lock) -> bytes:
    import pyrage

    lock.check()
    if lock.passphrase:
        return _in_worker("encrypt", lock.passphrase, plaintext)
    try:
        return bytes(pyrage.encrypt(plaintext, [_recipient(each) for each in lock.recipients]))
    except pyrage.EncryptError as error:
        raise VaultError("invalid", f"age refused those recipients: {error}") from None


def decrypt(ciphertext: bytes, key: Key) -> bytes:
    """Returns only when the last chunk has been authenticated."""
    import pyrage

    if not is_age_file(ciphertext[:_HEAD_BYTES]):
        raise VaultError(
            "invalid", "That is not an age file, so it is not a bundle. Check the path.", "not_age"
        )
    if ciphertext.startswith(_MAGIC) and b"\n--- " not in ciphertext[: 1 << 20]:
        raise _damaged()
    if needs_passphrase(ciphertext):
        if not key.passphrase:
            raise VaultError(
                "invalid",
                "This bundle needs its passphrase. Type it at a terminal, or set "
                f"{PASSPHRASE_VARIABLE}.",
                "no_key",
            )
        return _in_worker("decrypt", key.passphrase, ciphertext)
    try:
        return bytes(pyrage.decrypt(ciphertext, _identities(key.identity)))
    except pyrage.DecryptError as error:
        raise _refusal(str(error)) from None


def _in_worker(direction: str, passphrase: str, data: bytes) -> bytes:
    secret = os.fsencode(passphrase)
    try:
        secret.decode()
    except UnicodeDecodeError:
        raise VaultError("invalid", "The bundle's passphrase is not UTF-8. Retype it.") from None
    done = subprocess.run(
        [sys.executable, "-P", "-m", "sync.bundle.passphrase_worker", direction],
        input=secret.hex().encode() + b"\n" + data,
        capture_output=True,
        check=False,
    )
    if done.returncode == os.EX_DATAERR:
        raise _refusal(done.stderr.decode(errors="replace"))
    if done.returncode != 0:
        raise VaultError(
            "unavailable",
            f"age could not {direction} the bundle (exit {done.returncode}). A passphrase takes "
            "about 1 GB of memory: free some, or use a recipient instead.",
        )
    return done.stdout


def _refusal(cause: str) -> VaultError:
    """pyrage has one exception for every failure, so only its words tell them apart."""
    if cause.startswith("Decryption failed"):
        return VaultError(
            "invalid",
            "Wrong passphrase for this bundle, or its header is damaged. Nothing was changed. "
            "Use the passphrase that was chosen at export.",
            "wrong_bundle_passphrase",
        )
    if cause.startswith("No matching keys"):
        return VaultError(
            "invalid",
            "That key does not open this bundle. Nothing was changed. Give --identity the secret "
            "key of a recipient that it was exported to.",
            "wrong_identity",
        )
    if cause.startswith("Excessive work"):
        return VaultError(
            "too_large",
            "This bundle's passphrase asks for far more work than this machine can do now. Try "
            "when it is idle, or open the file with `age -d` and encrypt it again.",
            "excessive_work",
        )
    return _damaged()


def _damaged() -> VaultError:
    return VaultError(
        "invalid",
        "The bundle is damaged: it was truncated or altered after it was encrypted. Nothing was "
        "changed. Copy it again, or export a new one.",
        "damaged_bundle",
    )


def _recipient(text: str) -> Any:
    import pyrage

    text = text.strip()
    if text.upper().startswith(_SECRET_KEY):
        raise VaultError(
            "invalid", "That is a secret key. Give its public key, which `age-keygen -y` prints."
        )
    try:
        kind = pyrage.ssh if text.startswith("ssh-") else pyrage.x25519
        return kind.Recipient.from_str(text)
    except (pyrage.RecipientError, UnicodeError):
        raise VaultError(
            "invalid",
            "That recipient is not a public key. Give one that starts with `age1`, `ssh-ed25519` "
            "or `ssh-rsa`; `age-keygen` makes one.",
        ) from None


def _identities(text: str | None) -> list[Any]:
    import pyrage

    if not text:
        raise VaultError(
            "invalid",
            "This bundle was encrypted to a recipient, not with a passphrase. Name the file that "
            "holds the secret key with --identity.",
            "no_key",
        )
    lines = [line.strip() for line in text.splitlines()]
    try:
        if keys := [line for line in lines if line.startswith(_SECRET_KEY)]:
            return [pyrage.x25519.Identity.from_str(each) for each in keys]
        return [pyrage.ssh.Identity.from_buffer(text.encode())]
    except (pyrage.IdentityError, UnicodeError):
        raise VaultError(
            "invalid",
            f"That identity cannot be used. Give a file with an {_SECRET_KEY} line, or an SSH "
            "private key that has no passphrase.",
            "bad_identity",
        ) from None
