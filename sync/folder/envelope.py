"""One file of the folder: lines of JSON, signed, compressed, and encrypted with age."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import pyrage
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pyrage import x25519

from sync.state.fields import Count, DeviceId, Hex32, Hex64, Portable, Time, validated
from vault.model.errors import VaultError
from vault.store.ledger import device_id

FORMAT = "memvault-sync"
FIRST_VERSION, VERSION = 1, 2
MOST_BYTES = 512 * 1024 * 1024
"""Of a file, and of its lines. Writers stay far below it, unless one record alone is huge."""
AGE_MAGIC = b"age-encryption.org/v1\n"

Kind = Literal["card", "content", "events"]
Fault = Literal["damaged", "other_key", "forged", "newer_format", "too_large"]


class Unreadable(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Signature(Portable):
    public_key: Hex32
    signature: Hex64


class Header(Portable):
    version: Count = VERSION
    kind: Kind
    key: DeviceId
    generation: Count
    written_at: Time


class Opened(NamedTuple):
    member: str
    """Who signed it. Whether they belong to the folder is for the caller to judge."""
    header: Header
    lines: list[bytes]


def to_line(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def seal(
    header: Header, lines: Iterable[bytes], signer: Ed25519PrivateKey, recipients: Iterable[str]
) -> bytes:
    first = {"format": FORMAT, **header.model_dump()}
    body = b"\n".join((to_line(first), *lines, b""))
    signature = Signature(
        public_key=signer.public_key().public_bytes_raw().hex(),
        signature=signer.sign(_signed_part(body)).hex(),
    )
    packed = gzip.compress(to_line(signature.model_dump()) + b"\n" + body, 3, mtime=0)
    return bytes(pyrage.encrypt(packed, [x25519.Recipient.from_str(each) for each in recipients]))


def unseal(sealed: bytes, identities: Sequence[str]) -> Opened:
    try:
        packed = pyrage.decrypt(sealed, [x25519.Identity.from_str(each) for each in identities])
    except (pyrage.DecryptError, OSError) as error:
        raise Unreadable("other_key" if "No matching keys" in str(error) else "damaged") from None
    try:
        first, _, body = _unpacked(packed).partition(b"\n")
        signature = validated(Signature, json.loads(first))
        public_key = bytes.fromhex(signature.public_key)
        Ed25519PublicKey.from_public_bytes(public_key).verify(
            bytes.fromhex(signature.signature), _signed_part(body)
        )
        second, *lines = body.removesuffix(b"\n").split(b"\n")
        header = json.loads(second)
        if header["format"] != FORMAT or header["version"] not in (FIRST_VERSION, VERSION):
            raise Unreadable("newer_format")
        return Opened(device_id(public_key), validated(Header, header), lines)
    except (InvalidSignature, VaultError, ValueError, LookupError, TypeError, RecursionError):
        raise Unreadable("forged") from None


def digest_of(sealed: bytes) -> str:
    return hashlib.sha256(sealed).hexdigest()[:32]


def _signed_part(body: bytes) -> bytes:
    return FORMAT.encode() + b"\0" + hashlib.sha256(body).digest()


def _unpacked(packed: bytes) -> bytes:
    unpacker = zlib.decompressobj(wbits=31)
    try:
        plain = unpacker.decompress(packed, MOST_BYTES)
    except zlib.error:
        raise Unreadable("forged") from None
    if unpacker.unconsumed_tail:
        raise Unreadable("too_large")
    return plain
