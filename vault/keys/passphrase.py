"""Turning a passphrase into a key."""

import threading
import unicodedata
from concurrent.futures import Future, ThreadPoolExecutor

from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from vault.keys.derivation import KEY_BYTES
from vault.keys.slot_format import Stretching
from vault.model.errors import VaultError

# One at a time bounds both the memory that guesses take and the rate at which they are tried.
_stretching = threading.Lock()
_ahead: dict[tuple[str, Stretching], Future[bytes]] = {}


def passphrase_bytes(passphrase: str) -> bytes:
    """The same bytes however the keyboard composed an accent, and whatever the locale."""
    try:
        # Under a locale that is not UTF-8, Python hands over UTF-8 input as escaped bytes.
        text = passphrase.encode(errors="surrogateescape").decode(errors="surrogateescape")
    except UnicodeEncodeError:
        raise VaultError(
            "invalid", "The passphrase is not valid Unicode text. Type it again."
        ) from None
    return unicodedata.normalize("NFC", text).encode(errors="surrogateescape")


def stretch_ahead(passphrase: str, how: Stretching) -> None:
    """Begin in the background what the next `stretch` will be asked for."""
    pool = ThreadPoolExecutor(1)
    _ahead[passphrase, how] = pool.submit(_derive, passphrase, how)
    pool.shutdown(wait=False)


def stretch(passphrase: str, how: Stretching) -> bytes:
    begun = _ahead.pop((passphrase, how), None)
    return begun.result() if begun else _derive(passphrase, how)


def _derive(passphrase: str, how: Stretching) -> bytes:
    argon2 = Argon2id(
        salt=bytes.fromhex(how.salt),
        length=KEY_BYTES,
        iterations=how.iterations,
        lanes=how.lanes,
        memory_cost=how.memory_kib,
    )
    with _stretching:
        return argon2.derive(passphrase_bytes(passphrase))
