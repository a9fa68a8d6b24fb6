"""Any bytes, in any chunks, through the spool, the tar and age: they come back, or are refused."""

import io
from contextlib import suppress

from sync.bundle import archive, envelope
from sync.bundle.contents import PortableDocument, from_json
from sync.bundle.spool import Spool
from sync.state.fields import validated
from tests.support.bundles import IDENTITY, MADE, RECIPIENT, jsonl
from vault.model.errors import VaultError

_DOCUMENT = {
    **dict.fromkeys(("agent", "namespace_id", "id", "key"), "scout"),
    **dict.fromkeys(("namespace_changed_at", "created_at", "updated_at"), MADE),
    "namespace": ["notes"],
    "value": "a2lsbg==",
}
SEEDS = [jsonl([_DOCUMENT]), b"a,,bc," * 100, b"age-encryption.org/v1\n-> X25519 a\nb\n--- c\n"]
_KEY = envelope.Key(identity=str(IDENTITY))


def run(data):
    chunks = data.split(b",")
    content, spool, file = b"".join(chunks), Spool(io.BytesIO()), io.BytesIO()
    blocks = [spool.add(chunk) for chunk in chunks]
    tar = archive.pack([("a", len(content), map(spool.read, blocks))], 0)
    envelope.encrypt(tar, file, envelope.Lock(recipients=(RECIPIENT,)))
    sealed = file.getvalue()
    assert archive.unpack(envelope.decrypt(sealed, _KEY)) == {"a": content}

    for damaged in (data, sealed[: len(data) * 7 % len(sealed)], sealed + b"\0" + data):
        with suppress(VaultError):
            envelope.decrypt(damaged, _KEY)
            raise AssertionError("a damaged file was opened")
    with suppress(VaultError):
        document = validated(PortableDocument, from_json(data))
        document.as_namespace(), document.as_document()
