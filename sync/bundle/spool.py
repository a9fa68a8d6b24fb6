"""Scratch space on disk for an export, which a tar needs: each size comes before its content."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM


class Block(NamedTuple):
    offset: int
    length: int


class Spool:
    """Blocks in a nameless file, encrypted under a key that only this object has."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._cipher = AESGCM(AESGCM.generate_key(256))

    def add(self, content: bytes) -> Block:
        offset = self._file.seek(0, os.SEEK_END)
        return Block(offset, self._file.write(self._cipher.encrypt(_nonce(offset), content, None)))

    def read(self, block: Block) -> bytes:
        self._file.seek(block.offset)
        return self._cipher.decrypt(_nonce(block.offset), self._file.read(block.length), None)


@contextmanager
def spool_in(folder: Path) -> Iterator[Spool]:
    """Not in the system's temporary folder, which is often kept in memory."""
    with tempfile.TemporaryFile(dir=folder, prefix=".memvault-") as file:
        yield Spool(file)


def _nonce(offset: int) -> bytes:
    return offset.to_bytes(12)
