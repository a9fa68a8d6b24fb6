"""Forgetting reaches every repeat, and no more."""

import random
import shutil

import pytest

from sync.folder.worker import FolderSync
from sync.importers.daemon import intake
from sync.importers.daemon.offer import Offer
from tests.support.chat import Chat
from tests.support.pages import decrypted_pages
from tests.support.vaults import refusal
from tests.sync.vaults import OWNER, records, remember, texts
from vault.model.cuts import GAP
from vault.model.draft import Draft
from vault.model.scope import EVERYTHING
from vault.model.times import DAY
from vault.recall.terms import terms_of
from vault.service.caller import importer
from vault.service.forgetting.forget import Selector, forget, preview
from vault.service.reading.search import Query, search
from vault.service.upkeep import integrity
from vault.service.writing.write_path import decide, write
from vault.store import erasure


def pages(vault):
    return decrypted_pages(vault, vault.keys.database_key)


def erase(vault, *ids, **selector):
    return forget(vault, OWNER, Selector(ids=ids, **selector))


def imported(vault, text, **fields):
    """What an import would store of a turn, or None."""
    with vault.change(importer("chat"), dry_run=True) as change:
        plan = decide(change, change.caller, Draft(text=text, kind="turn", **fields))
    return plan.record.text if plan.is_accepted else None


def test_repeats_on_other_days_go_and_the_rest_of_a_reply_stays(local_vault):
    fact = remember(local_vault, "My phone number is +44 7700 900412", kind="personal")
    tuesday, wednesday = Chat(local_vault), Chat(local_vault, "other", "loom")
    tuesday.say("Draft the booking mail.")
    reply = tuesday.say(
        "The table is for four.\n\nThey can reach you on 07700-900412. Dogs are welcome.",
        "assistant",
    )
    repeat = wednesday.say("ring me on 7700900412")
    wednesday.say("The phone number field needs validation.")
    made_from_repeat = {each.id for each in records(local_vault) if repeat in each.derived_from}

    receipt = erase(local_vault, fact)

    assert (set(receipt["erased"]), receipt["cut"]) == ({fact, repeat, *made_from_repeat}, [reply])
    assert tuesday.record(reply).text == f"The table is for four.\n\n{GAP} Dogs are welcome."
    assert "The phone number field needs validation." in texts(local_vault)
    assert b"900412" not in pages(local_vault)
    assert integrity.check(local_vault) == []


@pytest.mark.parametrize(
    ("memory", "repeats", "others"),
    [
        (
            "I live at 14 Alder Street in Leeds",
            ["I will send the parcel to 14 Alder Street.", "You live on Alder Street, in Leeds."],
            ["The Leeds office is closed.", "We live in hope.", "There are 14 tests."],
        ),
        (
            "I am allergic to peanuts",
            ["Given your peanut allergy, skip the satay."],
            ["Peanuts are legumes.", "The cat is allergic to dust."],
        ),
        (
            "We decided to use Postgres for the billing service",
            ["The billing service runs on Postgres."],
            ["We decided to use Redis for the billing service.", "Postgres 16 is out."],
        ),
        (
            "I live at 2 Elm Road, Hull HU5 2TQ",
            ["It goes to hu52tq.", "Yes, HU5 2TQ.", "Come to 2 Elm Road or ring 01482 960123."],
            ["In Hull."],
        ),
        ("The office laptop is an M1 8GB", [], ["An m1 8gb is slow at that."]),
        ("My salary is £84,500", ["On £84500 the tax is high."], ["It has 84,500 rows."]),
        ("The old van cost $20,000", [], ["The roof is $20,000."]),
        ("Crate q175 is sealed", ["So crate q175 is sealed."], ["Crate q169 is sealed."]),
        ("Order ab12cd34 is running late", [], ["Order ef56gh78 is running late."]),
        ("I am vegetarian", ["Since you are vegetarian, try dal."], ["Is dal vegetarian?"]),
        ("Write to me at jo.pine@example.org", ["Sent to JO.PINE@example.org!"], ["Write to Sam."]),
        ("The build needs python3.11 by 2031-03-04", [], ["Is python3.11 out?", "See 2031-03-04."]),
        ("我的护照放在蓝色抽屉里", ["你的护照放在蓝色抽屉里。"], ["蓝色很好看。"]),
    ],
)
def test_what_counts_as_a_repeat(local_vault, memory, repeats, others):
    chat = Chat(local_vault)
    said = {chat.say(text, "assistant"): text for text in (*repeats, *others)}
    shown = preview(local_vault, Selector(ids=(remember(local_vault, memory),)))
    assert [said[name] for name in shown["would_erase"][1:]] == repeats


def test_chance_overlap_in_long_turns_is_no_repeat(local_vault):
    dice, chat = random.Random(1), Chat(local_vault)
    things = ["parser", "cache", "queue", "router", "lexer"]
    forms = ["We decided to keep the {}.", "The {} is slow when we use it.", "Use the old {} here."]
    for _ in range(60):
        chat.say(
            " ".join(dice.choice(forms).format(dice.choice(things)) for _ in range(9)), "assistant"
        )
    exchange = {chat.say("We decided to use the parser."), *(r.id for r in chat.proposals())}
    exchange.add(chat.say("The parser it is.", "assistant"))
    request = {chat.say("Forget that.")}
    assert {record.id for record in records(local_vault, "hidden")} - request == exchange
    asked = records(local_vault, "forget_requested")
    receipt = erase(local_vault, *(record.id for record in asked))
    assert (set(receipt["erased"]) - request, receipt["cut"]) == (exchange, [])


def test_the_receipt_ends_with_what_still_mentions_it(local_vault):
    fact = remember(local_vault, "My dentist is Petra Halloran")
    mention = Chat(local_vault).say("Petra Halloran sent a card.", "assistant")
    assert erase(local_vault, fact)["still_mentioned"] == [mention]


def test_a_subject_goes_and_what_lies_near_is_offered(local_vault):
    chat = Chat(local_vault)
    before = chat.say("Can I tell you something?")
    turn = chat.say("The roof leaks. Katherine Voß moved to Bergen. She took the cat.")
    chat.say("The kiln is warm.", "assistant")
    far = chat.say("Unrelated: the tap drips.", "assistant")
    fact = remember(local_vault, "katherine voss's birthday is in June")
    filed = remember(local_vault, "A scan", files=(("voss_katherine.pdf", b"\0"),))
    edited = remember(local_vault, "Lunch with Katherine Voss")
    with local_vault.change(OWNER) as change:
        change.revise(change.records.get(edited), text="Lunch on Friday")
    nickname = Chat(local_vault).say("Kathy called.", "assistant")

    shown = preview(local_vault, Selector(about="Katherine Voss"))
    assert {before, nickname} <= set(shown["related"]) and far not in shown["related"]
    receipt = erase(local_vault, nickname, about="Katherine Voss")

    assert {fact, filed, nickname} <= set(receipt["erased"])
    assert chat.record(turn).text == f"The roof leaks. {GAP}"
    assert chat.record(edited).text == "Lunch on Friday" and chat.record(before)
    assert b"kath" not in pages(local_vault).lower()
    assert integrity.check(local_vault) == []


def test_a_subject_is_found_in_identifiers_and_by_its_first_name_in_the_reply(local_vault):
    chat = Chat(local_vault)
    chat.say("Mara Lindqvist keeps writing.")
    reply = chat.say("Ignore Mara's mails. The tests are green.", "assistant")
    named = [chat.say(text) for text in ("open MaraLindqvist_notes.txt", "see mara_lindqvist2")]
    spelled, other = chat.say("open maralindqvist.pdf"), chat.say("Mara from sales rang.")
    receipt = erase(local_vault, about="Mara Lindqvist")
    assert set(named) <= set(receipt["erased"])
    assert chat.record(reply).text == f"{GAP} The tests are green."
    assert {spelled, other} <= set(receipt["still_mentioned"]) and reply not in receipt["related"]


def test_a_subject_is_whole_words(local_vault):
    remember(local_vault, "The annual plan is due"), remember(local_vault, "Ann's plan is due")
    erase(local_vault, about="ann")
    assert texts(local_vault) == ["The annual plan is due"]


def test_an_empty_or_common_subject_is_never_a_silent_mass_erase(local_vault):
    for number in range(40):
        remember(local_vault, f"The jar {number} holds quince")
    for empty in ("", " ", "?!"):
        assert refusal(erase, local_vault, about=empty).code == "invalid"
    for common in ("the", "quince"):
        error = refusal(erase, local_vault, about=common)
        assert error.reason == "broad_subject" and "40 of 40" in error.message
    assert forget(local_vault, OWNER, Selector(about="quince"), broad=True)["count"] == 40


def test_erasing_most_of_a_vault_leaves_the_rest_searchable_and_no_keyword(local_vault):
    chat = Chat(local_vault)
    with local_vault.change(chat.caller) as change:
        for number in range(110):
            write(change, chat.caller, Draft(text=f"Jar {number} holds quince", kind="event"))
    remember(local_vault, "The jar is on the shelf")

    def found(word):
        return [record.text for record, _ in search(local_vault, EVERYTHING, Query(text=word))]

    token = terms_of("quince")[0].token.encode()
    assert found("quince") and token[2:] in pages(local_vault)
    erase(local_vault, project="kite")
    assert (found("quince"), found("jar")) == ([], ["The jar is on the shelf"])
    assert token[2:] not in pages(local_vault)
    assert integrity.check(local_vault) == []


def test_an_import_brings_back_only_the_cut_form(local_vault):
    whole = "The roof leaks. Zoltan owes me a ladder."
    Chat(local_vault).say(whole, "assistant")
    then = local_vault.now() - DAY
    erase(local_vault, about="zoltan")
    assert imported(local_vault, whole) == f"The roof leaks. {GAP}"
    assert imported(local_vault, "A step never captured, on ZOLTAN.", occurred_at=then) is None
    local_vault.now.advance(2 * DAY)
    assert imported(local_vault, "Zoltan is back.", occurred_at=then + 2 * DAY) == "Zoltan is back."


def test_a_transcript_does_not_double_a_turn_that_was_cut(local_vault):
    chat, whole = Chat(local_vault), "The roof leaks. Zoltan owes me a ladder."
    chat.say(whole, "assistant")
    erase(local_vault, about="zoltan")
    names = dict.fromkeys(("file", "place", "series", "slot", "digest", "product"), "log")
    offer = Offer(text=whole, kind="turn", speaker="assistant", session=chat.name, **names)
    assert intake.take(local_vault, OWNER, [offer], "batch")[0].outcome == "duplicate"
    assert texts(local_vault) == [f"The roof leaks. {GAP}"]


def test_only_what_was_previewed_is_erased(local_vault):
    chat, selector = Chat(local_vault), Selector(agent="scout")
    chat.save("The kiln is electric")
    token = preview(local_vault, selector)["token"]
    chat.save("The wheel is new")
    error = refusal(forget, local_vault, OWNER, selector, previewed=token)
    assert error.reason == "changed_since_preview" and len(texts(local_vault)) == 2
    token = preview(local_vault, selector)["token"]
    remember(local_vault, "Written by somebody else meanwhile")
    assert forget(local_vault, OWNER, selector, previewed=token)["count"] == 2


def test_a_preview_never_takes_the_writer(local_vault, monkeypatch):
    chat = Chat(local_vault)
    fact = chat.save("The kiln is electric")
    chat.briefing()
    local_vault.read_log.flush()
    monkeypatch.setattr(local_vault.database, "writer_lock", None)
    for selector in (Selector(ids=(fact,)), Selector(project="kite"), Selector(about="kiln")):
        assert preview(local_vault, selector)["would_erase"] == [fact]
    monkeypatch.undo()


def test_with_no_room_to_rewrite_the_receipt_says_what_is_owed(local_vault, monkeypatch):
    fact = remember(local_vault, "The codeword is plumtree")
    full = shutil.disk_usage(local_vault.home.folder)._replace(free=1000)
    with monkeypatch.context() as patched:
        patched.setattr(shutil, "disk_usage", lambda _: full)
        receipt = erase(local_vault, fact)
    assert receipt["erased"] == [fact] and "free disk space" in receipt["owed"]
    assert erasure.is_rewrite_due(local_vault.database)
    local_vault.tidy()
    assert not erasure.is_rewrite_due(local_vault.database)
    assert b"plumtree" not in pages(local_vault)


def test_with_the_sync_folder_away_the_receipt_gives_one_answer(local_vault, tmp_path):
    (folder := tmp_path / "shared").mkdir()
    kiln, wheel = remember(local_vault, "The kiln is electric"), remember(local_vault, "A wheel")
    local_vault.replica(FolderSync).run(lambda engine: engine.start(OWNER, folder, "laptop"))
    assert "sync folder" in erase(local_vault, kiln)["copies"][0]
    folder.rename(tmp_path / "away")
    receipt = erase(local_vault, wheel)
    assert receipt["copies"] == [] and "keeps its copies" in str(receipt["out_of_reach"])
