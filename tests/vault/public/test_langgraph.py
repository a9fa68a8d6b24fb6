import operator
import random
import subprocess
import sys
from datetime import date
from typing import Annotated, TypedDict

import pytest
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt

from memvault.langgraph import MemvaultSaver, MemvaultStore

THREAD = {"configurable": {"thread_id": "t1"}}


@pytest.fixture
def client(shared_vault, request):
    return shared_vault.agent("scout", request.node.name[-60:])


async def test_the_checkpointer_passes_langgraphs_own_suite(shared_vault):
    @checkpointer_test(name="MemvaultSaver")
    async def savers():
        yield MemvaultSaver(shared_vault.agent("scout", f"suite-{random.random()}"))

    report = await validate(savers)

    run = {name: result for name, result in report.results.items() if result.detected}
    assert [failure for result in run.values() for failure in result.failures] == []
    assert report.passed_all_base() and "prune" in run
    assert sum(result.tests_passed for result in run.values()) >= 58


PROGRAM = """
import operator, sys
from typing import Annotated, TypedDict
from langgraph.graph import START, StateGraph
from memvault import Client
from memvault.langgraph import MemvaultSaver

class State(TypedDict):
    done: Annotated[list, operator.add]

def step(name):
    def run(state):
        print(name, flush=True)
        if name == "pack" and sys.argv[1] == "start":
            sys.stdin.read()
        return {"done": [name]}
    return name, run

builder = StateGraph(State).add_sequence([step("pick"), step("pack"), step("ship")])
graph = builder.add_edge(START, "pick").compile(MemvaultSaver(Client(project="depot")))
given = {"done": []} if sys.argv[1] == "start" else None
print(*graph.invoke(given, {"configurable": {"thread_id": "7"}}, durability="sync")["done"])
"""


def test_a_graph_resumes_after_the_program_and_the_daemon_are_killed(vault):
    environment = vault.environment | {"MEMVAULT_TOKEN": vault.add_agent("packer")}
    command = [sys.executable, "-c", PROGRAM]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, "start"], env=environment, text=True, **pipes) as program:
        assert [program.stdout.readline() for _ in range(2)] == ["pick\n", "pack\n"]
        program.kill()
    vault.kill()
    vault.start()

    resumed = subprocess.check_output([*command, "resume"], env=environment, text=True)

    assert resumed.splitlines() == ["pack", "ship", "pick pack ship"]


class State(TypedDict):
    log: Annotated[list, operator.add]


def test_interrupts_subgraphs_and_history_are_as_with_the_reference(client):
    def history(saver):
        inner = StateGraph(State).add_node("ask", lambda _: {"log": [interrupt("Which van?")]})
        outer = StateGraph(State).add_node("inner", inner.add_edge(START, "ask").compile())
        outer.add_node("beside", lambda _: {"log": ["beside"]})
        graph = outer.add_edge(START, "inner").add_edge(START, "beside").compile(saver)
        assert graph.invoke({"log": ["go"]}, THREAD)["__interrupt__"][0].value == "Which van?"
        graph.invoke(Command(resume="the green one"), THREAD)
        return [(at.values, at.next, at.metadata) for at in graph.get_state_history(THREAD)]

    ours = history(MemvaultSaver(client))
    assert ours == history(InMemorySaver()) and "the green one" in ours[0][0]["log"]


def test_pruning_keeps_what_a_delta_channel_is_rebuilt_from(client):
    def extend(log, writes):
        return [*(log or []), *(entry for write in writes for entry in write)]

    class Growing(TypedDict):
        log: Annotated[list, DeltaChannel(extend, snapshot_frequency=5)]

    saver = MemvaultSaver(client)
    builder = StateGraph(Growing).add_node("note", lambda _: {"log": ["seen"]})
    graph = builder.add_edge(START, "note").compile(saver)
    for number in range(7):
        graph.invoke({"log": [number]}, THREAD)
    before, count = graph.get_state(THREAD).values, len([*saver.list(THREAD)])

    saver.prune(["t1"])

    assert graph.get_state(THREAD).values == before and len(before["log"]) == 14
    assert 1 < len([*saver.list(THREAD)]) < count


def test_writes_that_arrive_before_their_checkpoint_wait_for_it(client):
    saver, first, second = MemvaultSaver(client), empty_checkpoint(), empty_checkpoint()
    config = saver.put(THREAD, first, {}, {})
    early = {"configurable": config["configurable"] | {"checkpoint_id": second["id"]}}
    saver.put_writes(early, [("log", "soon")], "task")

    assert saver.get_tuple(early) is None and saver.get_tuple(THREAD).pending_writes == []
    saver.put(config, second, {}, {})
    assert saver.get_tuple(THREAD).pending_writes == [("task", "log", "soon")]


def random_op(chance):
    def namespace(least=1):
        labels = ["a", "ab", "a b", 'q"', "é", "%", "a,"]
        return tuple(chance.choices(labels, [6, 3, 1, 1, 1, 1, 1], k=chance.randint(least, 3)))

    key, number = chance.choice(["k", "K", "k/1", "", "键"]), chance.randint(0, 4)
    value = {"n": number, "tags": ["x", number], "deep": {"odd": number % 2, "text": "\0\n🧭"}}
    paging = {"limit": chance.randint(0, 12), "offset": chance.choice([0, 0, 1, 3])}
    condition = chance.choice(
        [None, {"n": number}, {"tags": ["x", number]}, {"deep": {"odd": {"$ne": 1}}}, {"no": None}]
        + [{"n": {name: number}} for name in ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte")]
    )
    pattern = tuple(chance.choice([label, "*"]) for label in namespace())
    match = MatchCondition(chance.choice(["prefix", "suffix"]), pattern)
    return chance.choice(
        [
            *[PutOp(namespace(), key, chance.choice([value, value, None]))] * 2,
            GetOp(namespace(), key),
            SearchOp(namespace(0)[:2], condition, **paging),
            ListNamespacesOp(
                chance.choice([None, (match,)]), chance.choice([None, 1, 2]), **paging
            ),
        ]
    )


def plain(result):
    if isinstance(result, list):
        return [plain(part) for part in result]
    return (result.namespace, result.key, result.value) if hasattr(result, "key") else result


@pytest.mark.parametrize("seed", range(3))
def test_the_store_agrees_with_the_reference(client, seed):
    chance, ours, reference = random.Random(seed), MemvaultStore(client), InMemoryStore()

    def answers(ops):
        results = plain(reference.batch(ops))
        # The reference goes on listing a namespace that is empty. Database stores do not.
        for namespace in [name for name, items in reference._data.items() if not items]:
            del reference._data[namespace]
        return results

    for _ in range(200):
        ops = [random_op(chance) for _ in range(chance.choice([1, 1, 4]))]
        reads = [op for op in ops if not isinstance(op, PutOp)]
        expected = [answers([op])[0] for op in reads]
        answers([op for op in ops if isinstance(op, PutOp)])
        results = zip(ops, plain(ours.batch(ops)), strict=True)
        assert [result for op, result in results if op in reads] == expected
    assert len(ours.search((), limit=1000)) > 20


async def test_the_store_gives_back_what_json_would_change(client):
    store, value = MemvaultStore(client), {"on": date(2031, 4, 9), "by": {7: b"\0"}, "set": {1}}
    await store.aput(("notes",), "k", {"first": "half a pair: \ud83e"})
    first = await store.aget(("notes",), "k")
    await store.aput(("notes",), "k", value)
    second = await store.aget(("notes",), "k")
    assert (first.value, second.value) == ({"first": "half a pair: \ud83e"}, value)
    assert second.created_at == first.created_at < second.updated_at


def fill(store):
    store.put(("user", "1"), "car", {"text": "Drives an old Volvo estate", "year": 1})
    store.put(("user", "1"), "food", {"text": "Loves pizza and pasta", "year": 2})
    store.put(("user", "1"), "hidden", {"text": "Eats dinner at eight"}, index=False)
    store.put(("user", "1"), "pet", {"text": "Has a puppy", "aside": "dinner"}, index=["text"])
    store.put(("user", "2"), "other", {"text": "What to cook for dinner"})


def test_the_store_searches_by_meaning_also_what_was_stored_without_vectors(model_vault):
    store = MemvaultStore(model_vault.agent())
    fill(store)

    def keys(query, **options):
        return [item.key for item in store.search(("user", "1"), query=query, **options)]

    found = store.search(("user", "1"), query="what to cook for dinner")
    assert (found[0].key, found[-1].key, found[-1].score) == ("food", "hidden", None)
    assert keys("vehicle", limit=1) == ["car"] and keys("dog", limit=1) == ["pet"]
    assert keys("vehicle", filter={"year": {"$gt": 1}}) == ["food"]
    assert keys("vehicle", offset=1) == keys("vehicle")[1:]
    store.put(("user", "1"), "car", {"text": "Plays the cello"})
    assert keys("musical instrument", limit=1) == ["car"]
    many = [PutOp(("bulk",), str(n), {"text": f"Invoice {n}"}) for n in range(200)]
    store.batch([*many, PutOp(("bulk",), "last", {"text": "Allergic to peanuts"})])
    assert store.search(("bulk",), query="food intolerance")[0].key == "last"


def test_with_no_model_the_store_searches_by_words(client):
    store = MemvaultStore(client)
    fill(store)
    assert store.search(("user",), query="loved pizzas")[0].key == "food"
