import jsonschema
import pytest

from sync.state.records import PortableRecord, dump_record, load_record
from tests.support.vaults import refusal
from tests.sync.vaults import dumped, edit, records, remember

LEAST = {
    "id": "note-1",
    "text": "The gate code changes monthly",
    "created_at": "2031-04-09T14:30:00Z",
}


def test_a_record_comes_back_from_its_json_as_it_was(vaults):
    vault = vaults.new()
    made = remember(
        vault,
        "Line one\nZeile zwei \u2028 🚐",
        key="van",
        tags=("fleet", "ünï"),
        expires_at=4_000_000_000_000_001,
        occurred_at=-1,
        files=(("plate.bin", b"\0\1"),),
        details={"import": {"line": 3}},
    )
    edit(vault, made, text="The van is green")
    (written,) = dumped(vault)

    entry = load_record(written)

    assert dump_record(entry) == written
    assert entry.record.attachments == records(vault)[0].attachments
    assert [each.text for each in entry.revisions] == ["Line one\nZeile zwei \u2028 🚐"]
    assert written["expires_at"] == "2096-10-02T07:06:40.000001Z"
    jsonschema.validate(written, PortableRecord.model_json_schema())


def test_another_vendor_needs_only_three_fields_and_may_add_its_own():
    record = load_record({**LEAST, "mood": "calm"}).record

    assert (record.kind, record.status, record.confirmed) == ("fact", "proposed", False)
    assert record.occurred_at == record.created_at == record.revised_at
    assert load_record(LEAST).record.revision == record.revision


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("id", "../escape"),
        ("id", "line\n"),
        ("text", " "),
        ("text", "nul\0"),
        ("text", "lone \ud800"),
        ("text", "x" * 65537),
        ("kind", "rumour"),
        ("status", "deleted"),
        ("held", 1),
        ("confidence", float("nan")),
        ("created_at", "yesterday"),
        ("created_at", "2031-04-09"),
        ("expires_at", 5),
        ("revision", "f" * 16 + "-" + "0" * 16),
        ("parent_revision", "0fffffffffffffff-" + "0" * 16),
        ("standing_stamp", "soon"),
        ("policy_version", 2**63),
        ("project", "two\nlines"),
        ("tags", ["t"] * 65),
        ("details", nested(40)),
        ("details", {"n": float("inf")}),
        ("attachments", [{"name": "../x", "size": 1, "sha256": "0" * 64}]),
        ("revisions", [{"text": "no time"}]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_field_is_refused_by_name(field, value):
    assert field in refusal(load_record, {**LEAST, field: value}).message


def test_a_date_that_does_not_exist_is_refused():
    assert refusal(load_record, {**LEAST, "created_at": "2031-02-30T00:00:00Z"}).code == "invalid"
