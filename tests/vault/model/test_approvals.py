from decimal import Decimal

import pytest

from vault.model.approvals import Terms
from vault.model.record import Record

TERMS = Terms(action="buy", limit=Decimal("0.50"), currency="EUR", uses=2, device="d", account="a")


def record(**changes):
    fields = {"kind": "approval", "expires_at": 9, "details": TERMS.as_details()} | changes
    return Record(
        id="a", text="Approved", origin="owner", source="owner", status="confirmed",
        created_at=1, occurred_at=1, policy_version=1, **fields,
    )  # fmt: skip


def test_terms_are_read_back_from_a_record():
    assert Terms.of(record()) == TERMS


@pytest.mark.parametrize("changes", [{"kind": "fact"}, {"expires_at": None}, {"details": {}}])
def test_only_an_approval_with_an_expiry_has_terms(changes):
    assert Terms.of(record(**changes)) is None


@pytest.mark.parametrize("damage", [{"limit": "NaN"}, {"limit": 5}, {"uses": "2"}, {"action": []}])
def test_malformed_terms_from_an_import_are_no_terms(damage):
    assert Terms.of(record(details=TERMS.as_details() | damage)) is None
