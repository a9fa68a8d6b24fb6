"""What one conversation did, learned and left, as the next one hears of it."""

import pytest

from tests.support.hooked import Hooked, under, unmarked
from tests.sync.vaults import decide, edit, erase
from vault.model.times import DAY, HOUR, local_date, parse_time
from vault.service.caller import importer
from vault.service.configure import change_settings
from vault.service.conversations.hooks import Hooks
from vault.service.reading import context

NEXT_STEPS = "Added the CSV parser.\n\n## Next steps\n- Wire the upload button\n- Bump the SDK"
ERROR = "ImportError: libGL.so.1: cannot open shared object file"
CURE = "The slim image has no OpenGL libraries. Installed `libgl1`, and the import works now."


@pytest.mark.parametrize(
    "reply", [NEXT_STEPS, "Added the CSV parser. Remaining: wire the upload button, bump the SDK."]
)
def test_steps_are_unfinished_once_and_from_the_reply_on(talk, reply):
    chat = talk().exchange("parse the csv", reply).exchange("thx", "Any time!")
    for moment in (None, "end"):
        if moment:
            chat.hook(moment)
        briefing = talk("other").start()
        assert len(under("Unfinished", briefing)) == 2
        assert briefing.count("upload button") == briefing.count("the SDK") == 1
        assert "CSV parser" in under("Last time", briefing)[0]


def test_a_step_that_is_also_a_task_is_listed_once(talk):
    chat = talk()
    task = chat.save("Wire up the upload button", kind="task")
    chat.exchange("parse the csv", NEXT_STEPS)
    assert talk().start().count("upload button") == 1
    decide(chat.vault, task, "complete")
    assert "upload button" not in talk().start()


def test_steps_last_until_they_are_done(local_vault):
    Hooked(local_vault).exchange("parse the csv", NEXT_STEPS).hook("end")
    local_vault.now.advance(40 * DAY)
    assert len(under("Unfinished", Hooked(local_vault).start())) == 2
    Hooked(local_vault, "other").exchange("wire the upload button", "Done.")
    (left,) = under("Unfinished", Hooked(local_vault).start())
    assert "SDK" in left
    Hooked(local_vault).exchange("bumped the sdk myself", "Good.")
    assert "## Unfinished" not in Hooked(local_vault).start()


def test_turns_from_the_socket_are_caught_up_with_at_closing(talk):
    chat = talk()
    for prompt, reply in ((ERROR, CURE), ("parse the csv upload", NEXT_STEPS)):
        chat.say(prompt)
        chat.say(reply, speaker="assistant")
    chat.say("I went with the stdlib reader to save a dependency.", speaker="assistant")
    chat.say("The root cause of the blank rows was a stray BOM.", speaker="assistant")
    summary = chat.record(chat.close()["summary"])
    lines = summary.text.splitlines()
    for label, words in (
        ("Did", "CSV parser"),
        ("Decided", "stdlib reader"),
        ("Learned", "stray BOM"),
        ("Left", "upload button"),
    ):
        assert any(line.startswith(label) and words in line for line in lines), label
    assert NEXT_STEPS in [chat.record(source).text for source in summary.derived_from]
    briefing = talk("other").start()
    assert under("Unfinished", briefing) and "libgl1" in under("Lessons", briefing)[-1]


def test_recent_work_and_a_period_can_be_asked_for(local_vault):
    def at(moment):
        local_vault.now.advance(parse_time(moment) - local_vault.now())
        return Hooked(local_vault)

    at("2040-01-03T12:00").exchange("where is the kiln config", "Moved it to `kiln.toml`.")
    at("2040-01-11T12:00").exchange("add glaze recipes", "Added a table of glaze recipes.")
    at("2040-01-16T12:00").exchange("speed up the firing log", "Indexed the firing log by date.")
    at("2040-01-17T12:00")
    for answer in (Hooked(local_vault).ask, Hooked(local_vault).briefing):
        last = answer("where did we leave off?")
        assert "Indexed the firing log" in last and "glaze" not in last
        week = answer("what did we do last week?")
        assert "table of glaze" in week and "kiln" not in week and "firing" not in week
    found = context.recall_recap(
        local_vault, Hooked(local_vault).caller, "what did we do last week", 5
    )
    assert [item["text"] for item in found] == [
        "add glaze recipes",
        "Added a table of glaze recipes.",
    ]


def test_a_solved_error_brings_back_its_fix_even_after_the_turns_are_gone(local_vault):
    Hooked(local_vault, "codex").exchange(f"docker build dies:\n{ERROR}", CURE).hook("end")
    local_vault.now.advance(200 * DAY)
    chat = Hooked(local_vault)
    told = chat.ask(f"ugh\nTraceback (most recent call last):\n{ERROR}")
    assert "no OpenGL libraries" in told and "libgl1" in told
    assert chat.hook("prompt", f"again: {ERROR}") == ""
    assert Hooked(local_vault).ask("KeyError: 'user' in the login view") == ""


def test_a_guess_is_no_lesson_until_it_works_and_a_failed_fix_is_unlearned(talk):
    chat = talk().exchange(ERROR, "It might be the slim image. Try `apt install libgl1`.")
    assert "## Lessons" not in talk().start()
    chat.exchange("that worked", "Good.")
    assert "libgl1" in under("Lessons", talk().start())[0]

    chat.exchange("Error: port 80 already in use", "The cause is nginx. Stopped the nginx service.")
    assert "nginx" in talk().start()
    chat.exchange("nope, same error", "Looking.")
    assert "nginx" not in talk().start()


def test_a_lesson_goes_with_the_turn_that_it_rests_on(talk):
    chat = talk().exchange(ERROR, CURE)
    with chat.vault.reading(chat.caller.viewer) as visible:
        (lesson,) = visible.where("kind = 'lesson'")
    assert [chat.record(source).text for source in lesson.derived_from] == [ERROR, CURE]
    erase(chat.vault, lesson.derived_from[1])
    assert "libgl1" not in talk().start()


def test_an_old_question_gives_its_answer_and_an_old_request_nothing(talk):
    earlier = talk().exchange("why is the invoice total rounded?", "The bank takes whole cents.")
    earlier.exchange("rename the invoice helper please", "Renamed the invoice helper.")
    told = talk().ask("why is the invoice total rounded down?")
    assert "whole cents" in told and "why is" not in told
    assert talk().ask("rename the invoice helper again") == ""


def test_last_time_does_not_repeat_the_records_above_it(talk):
    talk().exchange("add paging to the boat list", "Added cursor paging to the boat list.")
    tools = talk()  # An agent's tools speak in a conversation of their own, with no turns.
    tools.save("Boats are paged by cursor, since rows move", kind="decision")
    tools.close()
    reader = talk("other")
    assert reader.start().count("since rows move") == 1
    assert "Added cursor paging" in reader.hook("prompt", "where were we")


def test_neither_a_recap_nor_what_the_agent_saved_becomes_a_lesson(talk):
    chat = talk().exchange("where were we", "The export failed because of a BOM. I removed it.")
    chat.hook("prompt", "TypeError: can't compare naive and aware datetimes")
    chat.save(saved := "Naive and aware datetimes clash: use now(utc)", kind="lesson")
    chat.hook("reply", "The cause was a naive `utcnow()`. I changed it to `now(utc)`.")
    assert [saved in line for line in under("Lessons", talk("other").start())] == [True]


def test_thinking_aloud_is_not_brought_back(talk):
    earlier = talk().exchange("I think the Stop hook skips the v2 trailer", "It reads the trailer.")
    earlier.exchange("more review comments on PR 12", "The review comments are about naming.")
    for prompt in ("does this hook add the trailer?", "reply to the review comments"):
        assert talk().ask(prompt) == ""


def test_a_summary_begins_with_what_was_typed(talk):
    paste = '<pasted_content id="7">\nKilns for sale\n</pasted_content id="7">'
    chat = talk().exchange(f"{paste}\n\ncompare these kiln prices", "The second is cheaper.")
    assert chat.record(chat.close()["summary"]).text == "Began with: compare these kiln prices"


@pytest.mark.parametrize("ending", ["revoke", "reject", "replace", "edit"])
def test_history_does_not_bring_back_what_has_ended(talk, ending):
    chat = talk()
    decision = chat.states("We decided to use Redis for the session cache.", kind="decision")
    chat.hook("reply", "Configured Redis as the session cache.")
    chat.exchange("tune it", "Raised the Redis pool to 20 connections.").hook("end")
    assert "Redis pool" in talk().start()
    if ending == "replace":
        talk(None).save("Sessions are cached in Valkey", replaces=decision)
    elif ending == "edit":
        edit(chat.vault, decision, text="We decided to use Valkey for the session cache.")
    else:
        decide(chat.vault, decision, ending)
    question = "what did we decide for the session cache?"
    for told in (
        talk().start(),
        talk().ask(question),
        talk().briefing(question),
        talk().ask("where did we leave off"),
    ):
        assert "Redis" not in unmarked(told)


def test_imported_and_personal_chats_wait_to_be_asked_for(local_vault):
    imported = Hooked(local_vault, None, None)
    imported.caller = importer("chatgpt")
    imported.say("My pottery class moved to the Elm Street studio.", conversation="old")
    Hooked(local_vault, project=None).exchange(
        "which pottery glaze for the studio show?", "Chose celadon for it.\nNext steps:\n- Buy clay"
    )
    assert "clay" not in Hooked(local_vault).start()
    assert Hooked(local_vault).ask("which pottery studio page is slow?") == ""
    assert "Elm Street" in Hooked(local_vault).ask("did I tell you where my pottery class is?")


def test_the_prompt_hook_dates_by_the_vaults_zone(local_vault):
    owner = Hooked(local_vault, None)
    change_settings(local_vault, owner.caller, timezone="Pacific/Auckland")
    evening = local_vault.now() // DAY * DAY - 4 * HOUR
    owner.save("The kiln door was replaced", kind="event", occurred_at=evening)
    date = local_date(evening + 12 * HOUR, local_vault.settings.zone)
    assert date in Hooked(local_vault).ask("when was the kiln door replaced?")
    assert date in Hooked(local_vault).briefing("kiln door")


@pytest.mark.parametrize("restarts", [False, True])
def test_a_resumed_conversation_hears_only_what_changed(talk, restarts):
    owner, chat = talk(None), talk()
    owner.save("The gate is green")
    van = owner.save("The van is grey")
    chat.start()
    chat.exchange("oil the gate hinges", "Oiled both gate hinges.").hook("end")

    def resume():
        if restarts:
            chat.vault.hooks = Hooks(chat.vault)
        return chat.start(resumed=True)

    assert resume() == ""
    owner.save("The van is now a red lorry", replaces=van)
    told = resume()
    assert "red lorry" in unmarked(told) and "grey" in told and "grey" not in unmarked(told)
    assert "gate" not in told
    assert "gate is green" in talk().start(resumed=True)
