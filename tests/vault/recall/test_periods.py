from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.vault.recall.harness import NOW
from vault.model.times import DAY, HOUR, parse_time, to_datetime
from vault.recall.search.periods import named_time


def days_named(query, now=NOW, zone=UTC):
    start, end, _ = named_time(query, now, zone).periods[0]
    last = to_datetime(end).astimezone(zone) - timedelta(days=1)
    return f"{to_datetime(start).astimezone(zone):%F} {last:%F}"


@pytest.mark.parametrize(
    ("query", "days"),
    [  # Today is Thursday 10 April 2031.
        ("what broke yesterday?", "2031-04-09 2031-04-09"),
        ("the day before yesterday", "2031-04-08 2031-04-08"),
        ("this morning", "2031-04-10 2031-04-10"),
        ("Last Tuesday", "2031-04-08 2031-04-08"),
        ("last thursday", "2031-04-03 2031-04-03"),
        ("Tuesday of last week", "2031-04-01 2031-04-01"),
        ("last weekend", "2031-04-05 2031-04-06"),
        ("last week", "2031-03-31 2031-04-06"),
        ("this month", "2031-04-01 2031-04-30"),
        ("last year", "2030-01-01 2030-12-31"),
        ("3 days ago", "2031-04-07 2031-04-07"),
        ("two months ago", "2031-02-01 2031-02-28"),
        ("over the past 2 weeks", "2031-03-27 2031-04-10"),
        ("in March", "2031-03-01 2031-03-31"),
        ("in May", "2030-05-01 2030-05-31"),
        ("last April", "2030-04-01 2030-04-30"),
        ("in March last year", "2030-03-01 2030-03-31"),
        ("Sept. 2029", "2029-09-01 2029-09-30"),
        ("on 2nd of March", "2031-03-02 2031-03-02"),
        ("May 3, 2029", "2029-05-03 2029-05-03"),
        ("29 February", "2028-02-29 2028-02-29"),
        ("2031-01-05", "2031-01-05 2031-01-05"),
        ("in 2027", "2027-01-01 2027-12-31"),
    ],
)
def test_phrases_name_the_right_days(query, days):
    assert days_named(query) == days


@pytest.mark.parametrize(
    "query", ["may I march on", "what did June say", "in April's office", "2031-13-45", "port 2031"]
)
def test_other_words_name_no_period(query):
    assert named_time(query, NOW, UTC) == ([], query)


def test_a_day_is_as_long_as_the_clocks_make_it():
    now = parse_time("2031-03-31T10:00:00Z")
    [(start, end, _)] = named_time("yesterday", now, ZoneInfo("Europe/Berlin")).periods
    assert end - start == 23 * HOUR


def test_a_named_day_picks_among_alike_records(either):
    for days in (40, 9, 2, 1, 0):
        either.add(f"Deployed build b{days} to staging", occurred_at=NOW - days * DAY)
    for phrase, build in {
        "yesterday": "b1 ",
        "last Tuesday": "b2 ",
        "today": "b0 ",
        "in March": "b40 ",
        "last week": "b9 ",
    }.items():
        assert build in either.find(f"what was deployed {phrase}")[0], phrase
        assert build in either.find(phrase)[0], phrase


def test_yesterday_is_the_owners_yesterday(either):
    either.add("Booked the ferry", occurred_at=parse_time("2031-04-09T06:00:00Z"))
    either.add("Booked the train", occurred_at=parse_time("2031-04-10T06:00:00Z"))
    assert either.find("booked yesterday")[0] == "Booked the ferry"
    ahead = ZoneInfo("Pacific/Tongatapu")  # UTC+13, where it is already Friday.
    assert either.find("booked yesterday", zone=ahead)[0] == "Booked the train"


def test_an_old_text_that_says_yesterday_is_not_about_yesterday(either):
    either.add("Yesterday the boiler broke", occurred_at=NOW - 60 * DAY)
    either.add("Planted the tomatoes", occurred_at=NOW - DAY)
    assert either.find("what happened yesterday")[0] == "Planted the tomatoes"


def test_a_text_that_names_the_month_is_found_whenever_it_was_stored(either):
    either.add("The audit is in March", occurred_at=NOW - 200 * DAY)
    either.add("Planted the tomatoes", occurred_at=NOW - 20 * DAY)
    assert either.find("audit in March")[0] == "The audit is in March"
