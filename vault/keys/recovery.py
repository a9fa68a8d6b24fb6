"""The recovery code: 136 random bits and a checksum, made to be copied out by hand."""

import base64
import hashlib
import re
import secrets

import bech32
from pyrage import x25519

from vault.keys.derivation import derive_key
from vault.model.errors import VaultError

_SECRET_BYTES = 17
_CHECKSUM_BYTES = 3
_LENGTH = 32
_GROUP = 4

# Crockford's base 32 leaves out the letters that are mistaken for digits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_RFC_4648 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
_LOOK_ALIKES = str.maketrans("OIL", "011")
_WRITTEN = re.compile(r"\b[0-9A-Za-z]{4}(?:-[0-9A-Za-z]{4}){7}\b")


def new_recovery_code() -> str:
    secret = secrets.token_bytes(_SECRET_BYTES)
    encoded = base64.b32encode(secret + _checksum(secret)).decode()
    code = encoded.translate(str.maketrans(_RFC_4648, _ALPHABET))
    return "-".join(code[start : start + _GROUP] for start in range(0, _LENGTH, _GROUP))


def find_recovery_code(text: str) -> str:
    """People keep the code with a label, or with all that `init` printed around it."""
    return found.group() if (found := _WRITTEN.search(text)) else text


def recovery_key(code: str) -> bytes:
    """The key of the recovery slot. The code is random, so it needs no stretching."""
    return derive_key(_read(code), "recovery/slot")


def recovery_identity(code: str) -> str:
    """The age identity that the code alone determines."""
    scalar = derive_key(_read(code), "recovery/age")
    groups = bech32.convertbits(scalar, 8, 5)
    assert groups is not None  # Only values that are not bytes fail to convert.
    return bech32.bech32_encode("age-secret-key-", groups).upper()


def recovery_recipient(code: str) -> str:
    return str(x25519.Identity.from_str(recovery_identity(code)).to_public())


def _checksum(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()[:_CHECKSUM_BYTES]


def _read(code: str) -> bytes:
    plain = "".join(filter(str.isalnum, code)).upper().translate(_LOOK_ALIKES)
    if len(plain) != _LENGTH:
        raise _mistyped(f"it has {len(plain)} letters and digits where a code has {_LENGTH}")
    if not set(plain) <= set(_ALPHABET):
        raise _mistyped("it holds a character that no code has")
    decoded = base64.b32decode(plain.translate(str.maketrans(_ALPHABET, _RFC_4648)))
    secret, checksum = decoded[:_SECRET_BYTES], decoded[_SECRET_BYTES:]
    if checksum != _checksum(secret):
        raise _mistyped("its checksum does not match, so a character is mistyped")
    return secret


def _mistyped(fault: str) -> VaultError:
    return VaultError(
        "unauthenticated",
        f"That is not a recovery code: {fault}. Compare it with the code that `memvault init` "
        "showed.",
        "mistyped_recovery_code",
    )
