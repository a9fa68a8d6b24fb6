"""docs/format.md is enough to write a bundle and to verify one."""

import hashlib
import hmac
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.support.bundles import encrypted, members_of
from tests.support.docs import example


def test_the_pages_program_writes_a_bundle_that_imports(blank_vault, load):
    tar = subprocess.check_output(
        [sys.executable, "-I", "-S", "-c", example("format.md", "python")]
    )
    assert load(blank_vault, encrypted(tar))["added"] == 1
    assert blank_vault.owner.get("acme-1")["text"] == "Prefers metric units"


def test_events_and_fingerprints_are_made_as_the_page_says(blank_vault, save):
    owner = blank_vault.owner
    owner.call("forget", id=owner.remember("The  Codeword is plumtree.")["id"])
    members = members_of(save(blank_vault))
    facts = json.loads(members["vault.json"])
    key = bytes.fromhex(facts["devices"][0]["public_key"])
    label, *names = example("format.md", "text").strip("[]\n").split(",")

    previous = bytes(32)
    for event in map(json.loads, members["events.jsonl"].splitlines()):
        since = datetime.fromisoformat(event["at"]) - datetime(1970, 1, 1, tzinfo=UTC)
        event["at"] = since // timedelta(microseconds=1)
        array = json.dumps([json.loads(label), *map(event.get, names)], separators=(",", ":"))
        assert event["previous"] == previous.hex()
        assert event["device"] == hashlib.sha256(key).hexdigest()[:16]
        previous = hashlib.sha256(array.encode()).digest()
        Ed25519PublicKey.from_public_bytes(key).verify(bytes.fromhex(event["signature"]), previous)
    assert any(previous)

    secret = bytes.fromhex(facts["fingerprint_keys"][0]["key"])
    fingerprint = hmac.digest(secret, b"the codeword is plumtree", "sha256")[:16].hex()
    assert [each["fingerprint"] for each in facts["fingerprints"]] == [fingerprint]
