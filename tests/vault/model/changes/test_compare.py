"""The clause model's scores are given here, so these test the rules alone."""

import pytest

from vault.model.changes import Signals, Statement, compare, remainder, search_hints, sentence_about
from vault.model.record import Record

LASTS = Signals(lasts=0.9)


def finding(old, new, kind="fact", signals=LASTS):
    record = Record(
        id="a", text=old, kind=kind, origin="user_stated", source="a", status="proposed",
        created_at=0, occurred_at=0, policy_version=1,
    )  # fmt: skip
    statement = Statement(new, signals)
    if found := compare(statement, record):
        assert statement.may_change_something
        assert any(hint in old.lower() for hint in search_hints(statement))
    return found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("we use mailgun for email", "dropped mailgun, on postmark now"),
        ("My partner is Ravi", "Ravi and I split up"),
        ("I prefer afternoon meetings.", "Actually, mornings work better now"),
        ("The user prefers meetings in the afternoon", "Actually, mornings work better now."),
        ("I prefer email over phone", "Actually, I prefer phone over email."),
        ("I prefer tabs", "I prefer spaces now."),
        ("I prefer Vim for editing", "Actually, I prefer Emacs for editing."),
        ("I love coffee", "I don't like coffee anymore."),
        ("I live in Porto", "I moved to Leeds."),
        ("My account ID is 4471", "Sorry, my account ID is 4417."),
        ("The staging port is 8080", "No, the staging port is 8081."),
        ("Stand-up is at 09:00", "Stand-up is now at 10:30"),
        ("We decided to use Redis", "Let's use Valkey instead of Redis."),
        ("I never eat olives", "I used to hate olives, but they grew on me"),
        ("I used to hate sailing, but now I love it", "I'm no longer into sailing"),
        ("never squash commits", "you can squash commits now"),
        ("I don't eat fish", "I eat fish now"),
        ("crash reports go to sentry", "bye bye sentry, we're on crashlytics"),
        ("we pay through adyen", "adyen is out, stripe is in"),
        ("the rate limit is 100", "bump the rate limit to 250"),
        ("sam does the hardware", "sam's leaving, lee takes over"),
        ("we send texts thru Twilio", "we've switched to Vonage for texts"),
        ("mail goes to hello@shop.test", "mail should go to help@shop.test instead"),
        ("the release branch is called stable", "renamed stable to release"),
        ("tickets live in jira", "we migrated from jira to linear, can you fix the links?"),
    ],
)
def test_plain_evidence_ends_a_record(old, new):
    assert finding(old, new).is_plain


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("we use mailgun for email and stripe for payments", "we dropped mailgun"),
        ("I play chess and poker", "I don't play poker anymore"),
        ("I live in Ghent", "we moved to Leiden in June"),
        ("backups run at 2am", "backups run at 4am"),
        ("guests get a full refund, a receipt, a coupon per boat tour", "we dropped coupons"),
        ("i use neovim", "switched to zed last week"),
        ("we use poetry for deps", "poetry is too slow, lets move to uv"),
        ("staging is on db-stg-2.internal", "db-stg-2 got shut down, use db-stg-5.internal"),
        ("tokens expire after 15 mins, refresh tokens 30 days", "access tokens get 5 minutes"),
        ("The test server is 10.20.0.14", "IT gave us a new test server, 10.20.0.31"),
        ("Retraining runs every Monday at 6am", "Retraining has moved to Wednesdays"),
        ("the queue is rabbitmq", "the queue is durable now"),
    ],
)
def test_weaker_evidence_is_only_a_likely_change(old, new):
    assert not finding(old, new).is_plain


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I prefer afternoon meetings.", "Actually, I love morning runs."),
        ("The production port is 443", "No, the staging port is 8081."),
        ("I prefer trains, even slow ones", "Actually, mornings work better now"),
        ("I avoid night trains", "Actually, mornings work better now"),
        ("I prefer Vim", "Actually, I prefer trains."),
        ("we use mailgun for email", "what if we dropped mailgun"),
        ("we use mailgun for email", "have we dropped mailgun?"),
        ("we use mailgun for email", "we haven't dropped mailgun"),
        ("never use pip", "we dropped pip"),
        ("dropped mailgun, on postmark now", "we no longer use mailgun"),
        ("we build with just", "the build doesn't work anymore"),
        ("redis is for sessions", "redis is used to cache sessions"),
        ("the worker count is 8", "set the worker count to 2 for now"),
        ("we cache with memcached", "sessions are in redis now"),
        ("we use make for builds", "lets switch to a table, just for speed"),
        ("refunds stop 48 hours before the slot", "rename Slot to Departure everywhere"),
        ("slot listings use cursor paging", "I renamed slot to departure"),
        ("the cache ttl is 300 seconds", "the tests take 40 seconds now"),
        ("we ship v2 in May", "v2 is out"),
        ("player speed is 220", "the player is now safe for 2 seconds after a hit"),
        ("the timeout is 30s", "bump the timeout to 90s in that test"),
        ("I like jazz music", "I used to like folk music"),
    ],
)
def test_nothing_ends_without_evidence(old, new):
    assert finding(old, new) is None


@pytest.mark.parametrize(
    ("said", "effect"),
    [
        ("The invoices migration is done.", "complete"),
        ("I migrated the invoices table.", "complete"),
        ("We finished migrating the invoices table this morning.", "complete"),
        ("take the invoices table off my list", "complete"),
        ("we no longer need to migrate the invoices table", "end"),
        ("I migrated the orders table.", None),
        ("I started migrating the invoices table.", None),
        ("I fixed a typo in the invoices table migration", None),
        ("I broke the invoices table.", None),
        ("The invoices migration is not done.", None),
        ("The invoices migration is done, but not on production yet", None),
        ("Is the invoices migration done?", None),
        ("Tell me when the invoices migration is done.", None),
        ("The invoices report is done.", None),
    ],
)
def test_a_task_ends_only_when_the_user_says_so(said, effect):
    found = finding("We still need to migrate the invoices table", said, "task", Signals())
    assert (found and found.is_plain and found.effect) == effect


def test_a_sure_change_needs_more_than_a_word_in_common():
    old, new = "Delivery is free on orders over £60", "Orders are stored in Postgres 17 now."
    assert finding(old, new, signals=Signals(lasts=1, changes=1)) is None


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        (
            "docs are built with hugo and hosted on pages",
            "we left pages",
            ["docs are built with hugo"],
        ),
        ("redis is on 6380, jobs go through rq", "redis is on 6379 now", ["jobs go through rq"]),
        ("the api is on fly, the port is 8080", "the api is on 9090 now", ["the api is on fly"]),
        ("we use nats, but only if the cap is 10", "the cap is 20 now", []),
        ("we deploy on heroku, the remote is heroku", "we dropped heroku", []),
    ],
)
def test_the_rest_of_a_compound_statement_still_holds(old, new, kept):
    assert remainder(old, Statement(new, LASTS)) == kept


def test_the_sentence_shown_is_the_one_about_the_record():
    reply = "Good morning. The CSV export is merged. Shall I start on the docs?"
    assert sentence_about(reply, "still need to add csv export") == "The CSV export is merged."
