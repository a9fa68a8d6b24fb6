from tests.support.chat import Chat
from vault.model.times import DAY
from vault.service.conversations.review import keep_both, review, supersede
from vault.service.reading.search import Query, recall

SHELF = "The label printer is on shelf {}"


def test_stale_work_and_near_expiries_are_listed(local_vault):
    chat, owner = Chat(local_vault), Chat(local_vault, None, None).caller
    now = local_vault.now()
    stale = chat.save("Migrate invoices", kind="task")
    soon = chat.save("The trial is running", expires_at=now + 26 * DAY)
    unreviewed = chat.save("Answer in rhyme", kind="instruction")
    chat.save("The lease holds", expires_at=now + 90 * DAY)
    assert not any(review(local_vault, owner).values())
    local_vault.now.advance(25 * DAY)
    chat.save("Rotate the disks", kind="task")
    found = review(local_vault, owner)
    assert [each["id"] for each in found["stale"]] == [stale]
    assert [each["id"] for each in found["expiring"]] == [soon, unreviewed]


def test_the_owner_settles_look_alikes_from_the_command_line(model_vault):
    def save(text, project="kite"):
        return model_vault.agent("scout", project).call("remember", text=text)["id"]

    def pairs():
        found = model_vault.owner.call("review")["look_alikes"]
        return {(pair["older"]["id"], pair["newer"]["id"]) for pair in found}

    shelves = save(SHELF.format(14)), save(SHELF.format(41))
    teas = save("Dana likes green tea"), save("Dana likes mint tea")
    save(SHELF.format(7), project="orchard")
    model_vault.wait_until_indexed()
    assert pairs() == {shelves, teas}
    assert SHELF.format(41) in model_vault.run("review").stdout

    assert "same record" in model_vault.run("review", "--supersede", teas[0], teas[0]).stderr
    model_vault.cli("review", "--supersede", *shelves)
    model_vault.cli("review", "--keep-both", *(each[:8] for each in teas))
    assert pairs() == set()
    assert model_vault.owner.call("get", id=shelves[0])["superseded_by"] == shelves[1]


def test_the_owner_settles_likely_changes(local_vault):
    chat, owner = Chat(local_vault), Chat(local_vault, None, None).caller
    services = chat.save("we use mailgun for email and stripe for payments")
    export, icons = (chat.save(text, kind="task") for text in ("add csv export", "redo the icons"))
    chat.say("we dropped mailgun")
    reply = chat.say("Fine. The CSV export is merged. The icons are done.", "assistant")

    def listed():
        return {pair["older"]["id"]: pair for pair in review(local_vault, owner)["changes"]}

    assert listed().keys() == {services, export, icons}
    assert listed()[export]["said"] == "The CSV export is merged."
    supersede(local_vault, owner, reply, export)
    keep_both(local_vault, owner, [icons, reply])
    supersede(local_vault, owner, listed()[services]["newer"]["id"], services)

    assert not listed()
    assert [chat.record(task).status for task in (export, icons)] == ["completed", "proposed"]
    assert chat.record(chat.record(services).superseded_by).text == "we dropped mailgun"


def test_recall_gives_a_doubted_record_with_the_newer_and_marks_stale_turns(local_vault):
    chat = Chat(local_vault)
    stated = chat.say(words := "we use mailgun for email and stripe for payments")
    old = chat.save(words, kind="fact", quote=words)
    echo, question = chat.say("Mailgun it is.", "assistant"), chat.say("is mailgun up?")
    chat.say("we dropped mailgun")

    query = Query(text="stripe payments", limit=1, kinds=frozenset({"fact"}))
    older, newer = recall(local_vault, chat.caller, query)["items"]
    assert (older["id"], older["doubted_by"]) == (old, newer["id"])
    items = recall(local_vault, chat.caller, Query(text="mailgun"))["items"]
    marks = {item["id"]: item.get("outdated", False) for item in items}
    assert [marks[turn] for turn in (stated, echo, question)] == [True, True, False]


def test_the_owner_settles_suggestions_from_the_command_line(blank_vault):
    agent = blank_vault.agent("scout", "kite")
    for said in ("я предпочитаю короткие ответы", "мы используем постгрес для всего"):
        agent.remember(said, kind="turn", speaker="user")
    first, second = blank_vault.owner.call("review")["suggestions"]
    assert first["text"] in blank_vault.run("review").stdout

    saved = blank_vault.cli("review", "--accept", first["number"])
    blank_vault.owner.call("review.dismiss", number=second["number"])
    assert (saved["text"], saved["confirmed"]) == (first["text"], True)
    assert blank_vault.owner.call("review")["suggestions"] == []
