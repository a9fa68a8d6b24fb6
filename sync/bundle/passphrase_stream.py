"""Write an age file for a passphrase, a chunk at a time, as age-encryption.org/v1 specifies.

pyrage streams only to recipients: for a passphrase it holds the whole file three times over. It
still does all the reading, and the tests open these files with it and with the `age` program.
"""

import base64
import hashlib
import hmac
import itertools
import os
from io import BufferedReader
from typing import BinaryIO

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_WORK_FACTOR = 18
"""The `age` program's own. Fixed, so that a slow machine can open what a fast one wrote."""
_CHUNK_BYTES = 64 * 1024


def encrypt(plaintext: BufferedReader, file: BinaryIO, passphrase: bytes) -> None:
    file_key, nonce = os.urandom(16), os.urandom(16)
    file.write(_header(file_key, passphrase) + nonce)
    cipher = ChaCha20Poly1305(_derive(file_key, nonce, b"payload"))
    for counter in itertools.count():
        chunk = plaintext.read(_CHUNK_BYTES)
        is_last = not plaintext.peek(1)
        file.write(cipher.encrypt(counter.to_bytes(11) + bytes([is_last]), chunk, None))
        if is_last:
            return


def _header(file_key: bytes, passphrase: bytes) -> bytes:
    salt = os.urandom(16)
    wrap_key = hashlib.scrypt(
        passphrase,
        salt=b"age-encryption.org/v1/scrypt" + salt,
        n=1 << _WORK_FACTOR,
        r=8,
        p=1,
        dklen=32,
        maxmem=1 << 29,
    )
    wrapped = ChaCha20Poly1305(wrap_key).encrypt(bytes(12), file_key, None)
    stanza = b"-> scrypt %b %d\n%b" % (_unpadded(salt), _WORK_FACTOR, _unpadded(wrapped))
    header = b"age-encryption.org/v1\n%b\n---" % stanza
    mac = hmac.digest(_derive(file_key, b"", b"header"), header, "sha256")
    return b"%b %b\n" % (header, _unpadded(mac))


def _derive(file_key: bytes, salt: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), 32, salt, purpose).derive(file_key)


def _unpadded(value: bytes) -> bytes:
    return base64.b64encode(value).rstrip(b"=")
