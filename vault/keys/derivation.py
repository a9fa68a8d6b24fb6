"""One secret, many independent keys."""

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

KEY_BYTES = 32


def derive_key(secret: bytes, purpose: str) -> bytes:
    """The label is part of the vault's format: changing it would orphan every vault."""
    return HKDF(SHA256(), KEY_BYTES, salt=None, info=f"memvault/1/{purpose}".encode()).derive(
        secret
    )
