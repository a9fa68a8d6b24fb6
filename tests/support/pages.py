"""Read a vault's files as someone who holds its key could: every page, live or not."""

from contextlib import closing, contextmanager

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from vault.store.cipher import connect

PAGE = 4096
_RESERVED = 80  # SQLCipher 4 ends each page with a 16-byte IV and a 64-byte MAC.
_SALT = 16
_LOG_HEADER, _FRAME_HEADER = 32, 24


def decrypted_pages(vault, key=None):
    """The plaintext of the database and of every frame of its write-ahead log."""
    key = bytes.fromhex(key or vault.owner.call("key.export")["key"])
    database = vault.home.database.read_bytes()
    pages = [(n // PAGE + 1, database[n : n + PAGE]) for n in range(0, len(database), PAGE)]
    log_file = vault.home.database.with_name("vault.db-wal")
    log = log_file.read_bytes() if log_file.exists() else b""
    for start in range(_LOG_HEADER, len(log) - PAGE, _FRAME_HEADER + PAGE):
        body = start + _FRAME_HEADER
        pages.append((int.from_bytes(log[start : start + 4]), log[body : body + PAGE]))
    return b"".join(_decrypt(key, number, page) for number, page in pages)


@contextmanager
def behind_its_back(vault):
    """Stop the daemon, yield a raw connection to its database, and start it again."""
    key = vault.owner.call("key.export")["key"]
    vault.stop()
    with closing(connect(vault.home.database, key)) as connection:
        yield connection
    vault.start()


def _decrypt(key, number, page):
    end = PAGE - _RESERVED
    cipher = Cipher(algorithms.AES(key), modes.CBC(page[end : end + 16]))
    return cipher.decryptor().update(page[_SALT if number == 1 else 0 : end])
