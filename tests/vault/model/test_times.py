from zoneinfo import ZoneInfo

import pytest

from vault.model.errors import VaultError
from vault.model.times import format_time, parse_when

OSLO = ZoneInfo("Europe/Oslo")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("90s", {}, "1970-01-01T00:01:30Z"),
        ("7D", {"past": True}, "1969-12-25T00:00:00Z"),
        ("2031-07-01", {}, "2031-06-30T22:00:00Z"),
        ("2031-01-01", {"end_of_day": True}, "2031-01-01T22:59:59.999999Z"),
        ("2031-01-01 12:00", {}, "2031-01-01T11:00:00Z"),
        ("2031-01-01t12:00:00.5z", {}, "2031-01-01T12:00:00.500000Z"),
        ("2031-03-02T00:30:00+13:00", {}, "2031-03-01T11:30:00Z"),
    ],
)
def test_times_dates_and_spans(text, options, expected):
    assert format_time(parse_when(text, 0, OSLO, **options)) == expected


@pytest.mark.parametrize(
    "text", ["", "soon", "-2h", "1.5h", "2031-02-30", "9999-12-31T23:59-01:00"]
)
def test_anything_else_is_refused_with_an_example(text):
    with pytest.raises(VaultError, match="2031-04-09"):
        parse_when(text, 0, OSLO)
