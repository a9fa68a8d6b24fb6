"""The folder's files. A file is known by the hash of its bytes, whatever it is called."""

import hashlib
import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memvault.system.cloud import NotDownloaded
from memvault.system.files import open_plain, write_atomically
from sync.folder.envelope import AGE_MAGIC, MOST_BYTES, Kind, Unreadable, digest_of

Oddity = Literal["stray", "arriving", "damaged", "too_large", "unreadable", "conflict_copy"]

_OURS = re.compile(r"([0-9a-f]{32})\.(card|content|events)\.age")
_OUR_TEMPORARY = re.compile(rf"\.{_OURS.pattern}\.[0-9a-f]{{12}}\.tmp")
_DOWNLOAD = re.compile(rf"(?:\.syncthing\.|~syncthing~){_OURS.pattern}\.tmp")
_ARRIVING = re.compile(r"(\.syncthing\.|~syncthing~).*\.tmp|\..*\.icloud", re.DOTALL)
# What sharing tools and file managers keep in any folder.
_FURNITURE = re.compile(
    r"\.st(folder|ignore|versions).*|\.dropbox.*|\.sync.*\.db.*|\.DS_Store|\._.*|\.directory"
    r"|\.Trash.*|\.Spotlight-V100|\.fseventsd|desktop\.ini|Thumbs\.db|Icon\r|lost\+found"
    r"|System Volume Information"
)
_ABANDONED_AFTER_SECONDS = 600
_STALLED_AFTER_SECONDS = 60


class Stat(NamedTuple):
    size: int
    modified: int


class Files:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.whole: dict[str, list[str]] = {}
        """By digest, the names of the files that have those bytes, its own name first."""
        self.odd: dict[str, Oddity] = {}
        self.stats: dict[str, Stat] = {}
        self._digests: dict[tuple[str, Stat], str | None] = {}

    def scan(self, trusted: Mapping[str, Stat]) -> None:
        """A file is not hashed again if it looks as it did in `trusted`, or in the last scan."""
        odd: dict[str, Oddity] = {}
        whole, stats, digests = defaultdict(list), {}, {}
        for name in sorted(os.listdir(self.path), key=lambda n: (not _OURS.fullmatch(n), n)):
            try:
                found = os.lstat(self.path / name)
                stats[name] = Stat(found.st_size, found.st_mtime_ns)
                verdict = self._by_name(name, found)
                if verdict != "hash":
                    odd |= {name: verdict} if verdict else {}
                    continue
                digest = digests[name, stats[name]] = self._digest(name, stats[name], trusted)
            except FileNotFoundError:
                continue
            except NotDownloaded:
                odd[name] = "arriving"
                continue
            except OSError:
                odd[name] = "unreadable"
                continue
            if _claimed_digest(name) not in (None, digest):
                odd[name] = "damaged"
            elif digest is None:
                odd[name] = "stray"
            else:
                whole[digest].append(name)
                if not _OURS.fullmatch(name):
                    odd[name] = "conflict_copy"
        self.whole, self.odd, self.stats, self._digests = dict(whole), odd, stats, digests

    def cards(self) -> list[str]:
        """The digests of the files that may be cards."""
        return [
            digest
            for digest, (name, *_) in self.whole.items()
            if not name.endswith((".content.age", ".events.age"))
        ]

    def stat_of(self, digest: str) -> Stat:
        return self.stats[self.whole[digest][0]]

    def remains_of(self, digest: str) -> list[str]:
        """Damaged files that go by this digest."""
        return [n for n, why in self.odd.items() if why == "damaged" and n.startswith(digest)]

    def read(self, digest: str) -> bytes:
        with open_plain(self.path / self.whole[digest][0]) as file:
            sealed = file.read(MOST_BYTES)
        if digest_of(sealed) != digest:
            raise Unreadable("damaged")
        return sealed

    def write(self, kind: Kind, sealed: bytes) -> str:
        digest = digest_of(sealed)
        name = f"{digest}.{kind}.age"
        # Encrypted, and a sharing tool may run as another user.
        write_atomically(self.path / name, sealed, 0o644)
        self.whole[digest] = [name]
        self.stats[name] = Stat(len(sealed), 0)
        with suppress(FileNotFoundError):
            self.stats[name] = Stat(len(sealed), (self.path / name).stat().st_mtime_ns)
        return digest

    def delete(self, digest: str) -> None:
        """With its conflict copies and its half-copied remains."""
        downloads = [n for n in self.odd if (of := _DOWNLOAD.fullmatch(n)) and of[1] == digest]
        for name in (*self.whole.get(digest, ()), *self.remains_of(digest), *downloads):
            (self.path / name).unlink(missing_ok=True)
            self.odd.pop(name, None)
        self.whole.pop(digest, None)

    def _by_name(self, name: str, found: os.stat_result) -> Oddity | Literal["hash"] | None:
        untouched_for = time.time() - found.st_mtime
        if _OUR_TEMPORARY.fullmatch(name):
            # A write that a crash cut short. No index knows what it holds, so it cannot stay.
            if untouched_for > _ABANDONED_AFTER_SECONDS:
                (self.path / name).unlink()
            return None
        if _DOWNLOAD.fullmatch(name) and untouched_for > _STALLED_AFTER_SECONDS:
            # Syncthing keeps this for a day if the original went in mid-copy, as one does when a
            # record in it is forgotten. If the original is still there, it is fetched again.
            (self.path / name).unlink()
            return None
        if _ARRIVING.fullmatch(name):
            return "arriving"
        if _FURNITURE.fullmatch(name):
            return None
        if not stat.S_ISREG(found.st_mode):
            return "stray"
        if found.st_size > MOST_BYTES:
            return "too_large" if _claimed_digest(name) else "stray"
        return "hash"

    def _digest(self, name: str, found: Stat, trusted: Mapping[str, Stat]) -> str | None:
        if (name, found) in self._digests:
            return self._digests[name, found]
        if (ours := _OURS.fullmatch(name)) and trusted.get(ours[1]) == found:
            return ours[1]
        with open_plain(self.path / name) as file:
            if file.read(len(AGE_MAGIC)) != AGE_MAGIC:
                return None
            file.seek(0)
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _claimed_digest(name: str) -> str | None:
    """A conflict copy keeps the start of the name, but not always the dot after it."""
    claimed = re.match(r"[0-9a-f]{32}(?![0-9a-f])", name)
    return claimed[0] if claimed and ".age" in name else None
