"""A bundle is verified whole before any vault sees it, so these need no daemon."""

import gzip
import hashlib
import json
import tarfile

import pyrage
import pytest

from sync.bundle import archive
from sync.bundle.contents import SCHEMAS
from sync.bundle.envelope import Key, Lock
from sync.bundle.reading import open_bundle
from tests.support.bundles import IDENTITY, MADE, encrypted, jsonl, tar_of, with_manifest
from tests.support.schemas import generated_schema, published_schema
from vault.model.errors import VaultError

KEY = Key(identity=str(IDENTITY))
RECORD = {"id": "r1", "text": "The kiln cools for nine hours", "created_at": MADE}
GOOD = with_manifest({"memories.jsonl": jsonl([RECORD])})
EVENT = {
    "device": "0" * 16,
    "sequence": 1,
    "stamp": f"{1:016x}-{0:016x}",
    "at": MADE,
    "actor": "owner",
    "action": "confirm",
    "previous": "0" * 64,
    "signature": "0" * 128,
}


def special(name, kind, link=""):
    header = tarfile.TarInfo(name)
    header.type, header.linkname = kind, link
    return header


def holding(*records, **members):
    return tar_of(with_manifest({"memories.jsonl": jsonl(records)} | members))


def line(content):
    return tar_of(with_manifest({"memories.jsonl": jsonl([RECORD]) + content + b"\n"}))


def attached(content, name=None):
    return {f"attachments/{name or hashlib.sha256(content).hexdigest()}": content}


def claims_to_be_huge():
    header = tarfile.TarInfo("memories.jsonl")
    header.size = 5 << 30
    return header.tobuf() + bytes(2048)


FAULTS = {
    "parent path": (lambda: tar_of(GOOD | {"../outside": b"x"}), "unsafe path"),
    "nested parent": (lambda: tar_of(GOOD | {"attachments/../../x": b"x"}), "unsafe path"),
    "absolute path": (lambda: tar_of(GOOD | {"/outside": b"x"}), "unsafe path"),
    "backslashes": (lambda: tar_of(GOOD | {"a\\..\\..\\x": b"x"}), "unsafe path"),
    "symlink": (lambda: tar_of(GOOD, special("attachments", tarfile.SYMTYPE, "..")), "a link"),
    "hard link": (lambda: tar_of(GOOD, special("x", tarfile.LNKTYPE, "manifest.json")), "a link"),
    "device": (lambda: tar_of(GOOD, special("x", tarfile.CHRTYPE)), "a device"),
    "twice": (lambda: tar_of(GOOD, special("memories.jsonl", tarfile.REGTYPE)), "twice"),
    "compressed": (lambda: gzip.compress(tar_of(GOOD)), "plain, whole tar"),
    "not a tar": (lambda: b"hello", "plain, whole tar"),
    "cut tar": (lambda: tar_of(GOOD)[:1600], "truncated"),
    "huge member": (claims_to_be_huge, "limit of 2 GiB"),
    "no manifest": (lambda: tar_of({"memories.jsonl": b""}), "no manifest.json"),
    "newer": (lambda: tar_of(with_manifest(GOOD, version=3)), "Upgrade memvault"),
    "miscounted": (lambda: tar_of(with_manifest(GOOD, records=2)), "manifest says 2"),
    "missing file": (lambda: tar_of({"manifest.json": GOOD["manifest.json"]}), "is missing"),
    "added file": (lambda: tar_of(GOOD | {"tombstones.jsonl": b""}), "does not list"),
    "edited": (
        lambda: tar_of(GOOD | {"memories.jsonl": GOOD["memories.jsonl"].replace(b"nine", b"five")}),
        "was altered",
    ),
    "forged event": (lambda: holding(RECORD, **{"events.jsonl": jsonl([EVENT])}), "signature"),
    "misnamed file": (lambda: holding(RECORD, **attached(b"x", "0" * 64)), "checksum"),
    "huge file": (lambda: holding(RECORD, **attached(bytes(11 << 20))), "limit of 10 MiB"),
    "absent file": (
        lambda: holding(RECORD | {"attachments": [{"name": "a", "size": 1, "sha256": "0" * 64}]}),
        "lacks an attachment",
    ),
    "file name with a path": (
        lambda: holding(
            RECORD | {"attachments": [{"name": "../a", "size": 1, "sha256": "0" * 64}]}
        ),
        "not a path",
    ),
    "same id": (lambda: holding(RECORD, RECORD), "r1 twice"),
    "long text": (lambda: holding(RECORD | {"text": "x" * 70_000}), "limit of 64 KiB"),
    "lone surrogate": (lambda: holding(RECORD | {"text": "\ud800"}), "line 1"),
    "bad time": (lambda: holding(RECORD | {"created_at": "yesterday"}), "created_at"),
    "unknown kind": (lambda: holding(RECORD | {"kind": "spell"}), "kind"),
    "not json": (lambda: line(b"{"), "line 2 of memories.jsonl"),
    "not an object": (lambda: line(b"[1]"), "line 2 of memories.jsonl"),
    "not utf-8": (lambda: line(b'"\xff"'), "UTF-8"),
    "deep": (lambda: line(b"[" * 100_000), "nested"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_bundle_is_refused_with_its_cause(fault):
    make, cause = FAULTS[fault]
    with pytest.raises(VaultError, match=cause) as refusal:
        open_bundle(encrypted(make()), KEY)
    assert "kiln" not in refusal.value.message


def test_no_cut_and_no_flipped_byte_gets_through():
    whole = encrypted(tar_of(with_manifest(GOOD | {"padding": bytes(140_000)})))
    for position in (*range(20, 400, 7), 65_000, len(whole) - 17, len(whole) - 1):
        flipped = whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :]
        with pytest.raises(VaultError, match="truncated"):
            open_bundle(whole[:position], KEY)
        with pytest.raises(VaultError, match=r"altered|does not open"):
            open_bundle(flipped, KEY)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.age").open("wb") as file:
        file.truncate(archive.BUNDLE_BYTES + 1)
    with pytest.raises(VaultError, match="limit of 2 GiB"):
        open_bundle(tmp_path / "huge.age", KEY)


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (Key(identity=str(pyrage.x25519.Identity.generate())), "does not open"),
        (Key(identity="not a key"), "cannot be used"),
        (Key(passphrase="a passphrase"), "--identity"),
    ],
)
def test_the_wrong_key_is_named_as_such(key, cause):
    with pytest.raises(VaultError, match=cause):
        open_bundle(encrypted(tar_of(GOOD)), key)


@pytest.mark.parametrize(
    ("lock", "cause"),
    [
        (Lock(), "either a passphrase or a recipient"),
        (Lock(passphrase=""), "either a passphrase or a recipient"),
        (Lock(recipients=("age1nonsense",)), "not a public key"),
        (Lock(recipients=(str(IDENTITY),)), "secret key"),
    ],
)
def test_a_bundle_is_never_written_without_a_usable_lock(lock, cause):
    with pytest.raises(VaultError, match=cause) as refusal:
        lock.check()
    assert str(IDENTITY) not in refusal.value.message


def test_another_writers_habits_are_accepted():
    record = json.dumps(RECORD | {"from_a_later_release": 1}).encode()
    members = with_manifest({"memories.jsonl": record + b"\r\n\r\n", "notes.txt": b""}, records=1)
    tar = tar_of(
        {f"./{name}": each for name, each in members.items()}, special(".", tarfile.DIRTYPE)
    )
    armored = pyrage.encrypt(tar, [IDENTITY.to_public()], armored=True)
    assert len(open_bundle(armored, KEY).memories) == 1


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_published_schemas_are_those_that_are_enforced(name):
    assert published_schema(name) == generated_schema(name), "python -m tests.support.schemas"
