"""Bundles opened and made with no help from memvault, as another vendor would."""

import hashlib
import io
import json
import tarfile

import pyrage

IDENTITY = pyrage.x25519.Identity.generate()
RECIPIENT = str(IDENTITY.to_public())
MADE = "2031-04-09T14:30:00Z"


def members_of(path):
    with tarfile.open(fileobj=io.BytesIO(pyrage.decrypt(path.read_bytes(), [IDENTITY]))) as tar:
        return {each.name: tar.extractfile(each).read() for each in tar}


def records_in(path):
    lines = members_of(path)["memories.jsonl"].split(b"\n")[:-1]
    return {record["id"]: record for record in map(json.loads, lines)}


def jsonl(values):
    return "".join(json.dumps(each) + "\n" for each in values).encode()


def with_manifest(members, **fields):
    files = {
        name: {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        for name, content in members.items()
        if name != "manifest.json"
    }
    manifest = {
        "format": "memvault",
        "version": 1,
        "created_at": MADE,
        "records": members["memories.jsonl"].count(b"\n"),
        "files": files,
    }
    return members | {"manifest.json": json.dumps(manifest | fields).encode()}


def tar_of(members, *headers):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content))
        for header in headers:
            tar.addfile(header)
    return buffer.getvalue()


def encrypted(plaintext):
    return pyrage.encrypt(plaintext, [IDENTITY.to_public()])


def bundle_of(*records, tombstones=()):
    members = {
        "memories.jsonl": jsonl({"created_at": MADE} | each for each in records),
        "tombstones.jsonl": jsonl({"id": each} for each in tombstones),
    }
    return encrypted(tar_of(with_manifest(members)))
