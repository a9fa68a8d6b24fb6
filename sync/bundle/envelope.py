"""The age file around a bundle. No plaintext reaches the disk, on the way in or on the way out."""

import base64
import binascii
import hashlib
import io
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from vault.model.errors import VaultError

PASSPHRASE_VARIABLE = "MEMVAULT_EXPORT_PASSPHRASE"

_MAGIC = b"age-encryption.org/"
_ARMOR = b"-----BEGIN AGE ENCRYPTED FILE-----"
_HEAD_BYTES = 512
_HEADER_BYTES = 4096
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
    is_recovery_code: bool = False
    """The identity was made from one, so a refusal speaks of that."""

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


def encrypt(plaintext: Iterable[bytes], file: BinaryIO, lock: Lock) -> None:
    """Holds one chunk at a time. If it raises, what it wrote to `file` must be discarded."""
    import pyrage

    from sync.bundle import passphrase_stream

    lock.check()
    stream = _Stream(plaintext, file)
    if lock.passphrase:
        passphrase_stream.encrypt(io.BufferedReader(stream), file, _utf8(lock.passphrase))
        return
    try:
        pyrage.encrypt_io(stream, stream, [_recipient(text) for text in lock.recipients])
    except BaseException as error:
        if isinstance(error, pyrage.EncryptError) and stream.failure is None:
            raise VaultError("invalid", f"age refused those recipients: {error}") from None
        raise stream.failure or error from None
    if stream.failure is not None:
        raise stream.failure


class _Stream(io.RawIOBase):
    """Reads chunks and writes to a file. It keeps what either raised, since pyrage does not."""

    def __init__(self, chunks: Iterable[bytes], file: BinaryIO) -> None:
        self.failure: BaseException | None = None
        self._chunks = filter(None, chunks)
        self._unread = memoryview(b"")
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            unread = self._unread or memoryview(next(self._chunks, b""))
        except BaseException as error:
            self.failure = error
            raise
        size = min(len(buffer), len(unread))
        buffer[:size], self._unread = unread[:size], unread[size:]
        return size

    def write(self, content: Any) -> int:
        try:
            return self._file.write(content)
        except BaseException as error:
            self.failure = error
            raise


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
        return _decrypt_in_worker(key.passphrase, ciphertext)
    try:
        return bytes(pyrage.decrypt(ciphertext, _identities(key.identity)))
    except pyrage.DecryptError as error:
        if key.is_recovery_code and str(error).startswith("No matching keys"):
            raise VaultError(
                "invalid",
                "That recovery code does not open this backup. Nothing was changed. Use the code "
                "of the vault that made it.",
                "wrong_recovery_code",
            ) from None
        raise _refusal(str(error)) from None


def is_for_others(path: Path, key: Key) -> bool:
    """By its header alone, which lists the keys that open it."""
    with path.open("rb") as file:
        head = file.read(_HEADER_BYTES)
    try:
        decrypt(head, key)
    except VaultError as error:
        return error.reason in ("wrong_identity", "wrong_recovery_code")
    return False


def new_key_pair() -> tuple[str, str]:
    """An age identity, and its recipient."""
    import pyrage

    identity = pyrage.x25519.Identity.generate()
    return str(identity), str(identity.to_public())


def plaintext_sha256(file: BinaryIO, identity: str) -> str | None:
    """Holds one chunk at a time. None if the file does not decrypt to its end."""
    import pyrage

    plaintext = _Digest()
    try:
        pyrage.decrypt_io(file, plaintext, _identities(identity))
    except (pyrage.DecryptError, OSError):
        return None
    return plaintext.sha256.hexdigest()


class _Digest(io.RawIOBase):
    def __init__(self) -> None:
        self.sha256 = hashlib.sha256()

    def write(self, content: Any) -> int:
        self.sha256.update(content)
        return len(content)


def _utf8(passphrase: str) -> bytes:
    secret = os.fsencode(passphrase)
    try:
        secret.decode()
    except UnicodeDecodeError:
        raise VaultError("invalid", "The bundle's passphrase is not UTF-8. Retype it.") from None
    return secret


def _decrypt_in_worker(passphrase: str, ciphertext: bytes) -> bytes:
    from sync.bundle.passphrase_worker import REFUSED

    done = subprocess.run(
        [sys.executable, "-P", "-m", "sync.bundle.passphrase_worker"],
        input=_utf8(passphrase).hex().encode() + b"\n" + ciphertext,
        capture_output=True,
        check=False,
    )
    if done.returncode == REFUSED:
        raise _refusal(done.stderr.decode(errors="replace"))
    if done.returncode != 0:
        raise VaultError(
            "unavailable",
            f"age could not decrypt the bundle (exit {done.returncode}). A passphrase takes "
            "up to 1 GB of memory: free some, and try again.",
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
            "holds the secret key with --identity. For a backup, use `memvault backup restore`.",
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
