from tests.support.chat import Chat
from vault.model.times import DAY
from vault.service.deciding.review import review

SHELF = "The label printer is on shelf {}"


def test_stale_work_and_near_expiries_are_listed(local_vault):
    chat, owner = Chat(local_vault), Chat(local_vault, None, None).caller
    now = local_vault.now()
    stale = chat.save("Migrate invoices", kind="task")
    soon = chat.save("The trial is running", expires_at=now + 26 * DAY)
    unreviewed = chat.save("Answer in rhyme", kind="instruction")
    chat.save("The lease holds", expires_at=now + 90 * DAY)
    assert review(local_vault, owner) == {"look_alikes": [], "stale": [], "expiring": []}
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
