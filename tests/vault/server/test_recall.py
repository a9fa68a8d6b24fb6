"""Finding things through the socket, with the model and without it."""

import pytest

from tests.support.stories import recalled
from tests.support.vaults import RunningVault


@pytest.fixture(scope="module", params=["keywords", "model"])
def vault(request, tmp_path_factory):
    if request.param == "model":
        request.getfixturevalue("model_on_disk")
    with RunningVault(tmp_path_factory.mktemp("v"), model=request.param == "model") as running:
        yield running


@pytest.fixture
def agent(vault, request):
    agent = vault.agent(project=request.node.name[:100])
    agent.remember_many({"text": f"Unrelated note {word}"} for word in ("one", "two", "three"))
    return agent


def test_repeats_make_one_record_that_fills_one_slot(agent):
    text = "Release notes use British spelling"
    replies = [agent.remember(" " * (n % 3) + text + " " * (n % 4)) for n in range(20)]
    assert len({each["id"] for each in replies}) == 1
    assert [each["outcome"] for each in replies] == ["created"] + ["duplicate"] * 19
    assert recalled(agent, "British spelling").count(text) == 1


def test_turns_never_merge(agent):
    assert len(set(agent.remember_many([{"text": "Yes", "kind": "turn"}] * 2))) == 2


def test_no_query_is_read_as_syntax(agent):
    text = "Rig-07 didn't build C++ on 2031-04-09"
    agent.remember(text)
    for query in ("Rig-07", "didn't", "C++", "2031-04-09"):
        assert recalled(agent, query)[0] == text
    for query in ('"', "(", "*", "NOT", "a AND", "text:x", "'; DROP TABLE records; --", "^", "\\"):
        assert isinstance(agent.recall(query), list)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("钥匙", "仓库的备用钥匙放在蓝色抽屉里"),
        ("請求書", "請求書は毎月末に送ります"),
        ("creme brulee", "Łódź: crème brûlée"),
        ("🧭", "The compass 🧭 is in the shed"),
        ("max_retry_count", "Set max_retry_count to five"),
    ],
)
def test_any_script_is_found(agent, query, text):
    agent.remember("仓库很大 会議は明日です")
    agent.remember(text)
    assert recalled(agent, query)[0] == text


def test_a_long_text_is_searchable_to_its_end(agent):
    text = "The build ran and passed its checks. " * 165 + "The spare fuse is behind the boiler"
    saved = agent.remember(text)
    best = agent.recall("spare fuse")[0]
    assert best["id"] == saved["id"]
    assert "spare fuse" in best["passage"]
    assert agent.get(saved["id"])["text"] == text


def test_filters_narrow_by_kind_and_by_the_callers_day(agent):
    agent.remember("The ferry is booked", kind="event", occurred_at="2031-03-02T00:30:00+13:00")
    agent.remember("The ferry leaves from pier two")
    day = {"since": "2031-03-02", "until": "2031-03-02"}
    (found,) = agent.recall("ferry", **day, timezone="+13:00")
    assert found["occurred_at"] == "2031-03-01T11:30:00Z"
    assert agent.recall("ferry", **day, timezone="UTC") == []
    assert recalled(agent, "ferry", kinds=["event"]) == ["The ferry is booked"]
