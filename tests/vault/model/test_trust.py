import pytest

from vault.model.errors import VaultError
from vault.model.record import STATUSES, Record
from vault.model.transitions import TRANSITIONS, require_transition
from vault.model.trust import Claim, judge


def record(kind="fact", status="confirmed", **fields):
    return Record(
        id="a" * 16, text="x", kind=kind, origin="owner", source="owner", status=status,
        created_at=0, occurred_at=0, policy_version=1, confirmed=status == "confirmed", **fields,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("party", "kind", "origin", "more", "expected"),
    [
        ("agent", "turn", "tool", {"sensitive": True, "strict_review": True}, "recorded"),
        ("owner", "scratch", "owner", {}, "recorded"),
        ("owner", "constraint", "owner", {"strict_review": True}, "confirmed"),
        ("agent", "fact", "user_stated", {"evidence": "stated", "changes": (record(),)}, "in use"),
        ("agent", "personal", "user_stated", {"evidence": "stated", "sensitive": True}, "in use"),
        ("agent", "instruction", "user_stated", {"evidence": "stated"}, "in use"),
        ("agent", "approval", "user_stated", {"evidence": "stated"}, "held"),
        ("agent", "fact", "user_stated", {"evidence": "stated", "owner_forgot": True}, "held"),
        (
            "agent",
            "fact",
            "user_stated",
            {"evidence": "stated", "changes": (record("identity"),)},
            "held",
        ),
        ("agent", "instruction", "inferred", {}, "held, lapses"),
        ("agent", "fact", "inferred", {"sensitive": True}, "held, lapses"),
        ("agent", "preference", "tool", {}, "held, lapses"),
        ("agent", "fact", "user_stated", {"changes": (record(),)}, "held"),
        ("agent", "preference", "inferred", {}, "in use, lapses"),
        ("agent", "preference", "user_stated", {}, "in use"),
        ("agent", "fact", "tool", {"changes": (record(status="proposed"),)}, "in use"),
        ("import", "preference", "imported", {}, "in use"),
        ("import", "identity", "imported", {}, "held, lapses"),
        ("import", "fact", "imported", {"sensitive": True}, "held, lapses"),
    ],
)
def test_the_trust_table(party, kind, origin, more, expected):
    verdict = judge(Claim(party=party, kind=kind, origin=origin, **more))
    standing = "held" if verdict.held else verdict.status.replace("proposed", "in use")
    assert standing + ", lapses" * verdict.lapses == expected


def test_only_the_owner_can_reach_confirmed_or_rejected():
    for transition in TRANSITIONS.values():
        if transition.target in ("confirmed", "rejected"):
            assert transition.parties == ("owner",)


def test_nothing_leaves_deleted_and_every_other_status_has_a_way_out():
    sources = {status for transition in TRANSITIONS.values() for status in transition.sources}
    assert sources == set(STATUSES) - {"deleted"}


def test_a_transition_sees_expiry_at_the_moment_it_is_asked():
    lapsing = record(status="proposed", lapses_at=100)
    assert require_transition(lapsing, "confirm", "owner", now=99).target == "confirmed"
    with pytest.raises(VaultError, match=r"it is expired.*restore"):
        require_transition(lapsing, "confirm", "owner", now=100)
