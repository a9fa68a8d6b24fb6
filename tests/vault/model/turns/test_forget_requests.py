from vault.model.record import Record
from vault.model.turns.forget_requests import forget_requests, forgotten_records, points_back


def record(text, kind="preference"):
    return Record(
        id=text, text=text, kind=kind, origin="user_stated", source="a", status="proposed",
        created_at=0, occurred_at=0, policy_version=1,
    )  # fmt: skip


def test_a_request_to_forget_points_back_or_names_its_records():
    records = [record("I prefer tabs"), record("I prefer email"), record("My account ID is 4471")]
    assert forget_requests("Oops. Please forget what I just said.") == [
        "Please forget what I just said."
    ]
    assert points_back("Oops, forget what I just said.")
    assert not points_back("Forget that I prefer tabs")
    assert forgotten_records("Forget that I prefer tabs", records) == records[:1]
    assert forgotten_records("Forget my account ID, please", records) == records[2:]
    assert forgotten_records("Forget the email", records) == []
