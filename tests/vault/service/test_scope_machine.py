"""Random operations by several agents, against a model that is written apart from the code."""

import json
import re
from dataclasses import dataclass
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from vault.model.errors import VaultError

GRANTS = {
    "plain": {},
    "trusted": {"sensitive": True},
    "coder": {"profile": False},
    "diary": {"isolated": True},
}
SEATS = [(name, project, False) for name in GRANTS for project in ("a", "b")]
SEATS += [("plain", None, False), ("plain", "a", True)]
KINDS = ["fact", "task", "preference", "constraint", "event"]


@dataclass
class Memory:
    marker: str
    kind: str
    writer: str
    project: str | None
    sensitivity: str
    only_for: str | None
    held: bool
    confirmed: bool
    current: bool = True
    withdrawn: bool = False

    def may_reach(self, seat):
        name, project, shared = seat
        if self.held or self.withdrawn or self.project not in (None, project):
            return False
        if shared and self.sensitivity != "public":
            return False
        if self.only_for not in (None, name) or (name, self.kind) == ("coder", "preference"):
            return False
        if self.writer == name:
            return True
        if "diary" in (name, self.writer):
            return False
        return self.sensitivity != "sensitive" or name == "trusted"


drafts = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(KINDS),
        "scope": st.sampled_from(["global", "project"]),
        "sensitivity": st.sampled_from(["public", "personal", "personal", "sensitive"]),
        "for_agent": st.sampled_from([None, None, None, "plain"]),
    }
)
seats = st.sampled_from(SEATS)
picks = st.integers(0, 1000)


class ScopeMachine(RuleBasedStateMachine):
    def __init__(self, vault):
        super().__init__()
        vault.empty()
        self.vault = vault
        self.memories = {}
        self.muted = set()
        self.numbers = count()
        for name, grant in GRANTS.items():
            vault.add_agent(name, **grant)
        self.agents = {
            seat: vault.agent(*seat[:2], audience="shared" if seat[2] else "private")
            for seat in SEATS
        }

    def words(self):
        marker = f"mark{next(self.numbers)}x"
        return marker, f"widget {marker}"

    def pick(self, number):
        ids = list(self.memories)
        return (ids[number % len(ids)], self.memories[ids[number % len(ids)]]) if ids else (0, None)

    def attempt(self, seat, method, **params):
        """The reply, or the code of the refusal."""
        try:
            reply = self.agents[seat].call(method, **params)
        except VaultError as error:
            return error.code
        allowed = {m.marker for m in self.memories.values() if m.may_reach(seat)}
        assert set(re.findall(r"mark\d+x", json.dumps(reply))) <= allowed, (seat, method)
        return reply

    @rule(draft=drafts, project=st.sampled_from(["a", "b"]))
    def owner_remembers(self, draft, project):
        marker, text = self.words()
        saved = self.vault.as_owner(project).call("remember", text=text, **draft)
        self.memories[saved["id"]] = Memory(
            marker, draft["kind"], "owner", project if draft["scope"] == "project" else None,
            draft["sensitivity"], draft["for_agent"], False, draft["kind"] != "event",
        )  # fmt: skip

    @rule(seat=seats, draft=drafts)
    def agent_remembers(self, seat, draft):
        marker, text = self.words()
        saved = self.attempt(seat, "remember", text=text, origin="user_stated", **draft)
        if seat[0] in self.muted:
            assert saved == "paused"
            return
        is_sensitive = draft["sensitivity"] == "sensitive"
        held = draft["kind"] == "constraint" or (is_sensitive and draft["kind"] != "event")
        assert saved["held"] == held
        project = seat[1] if draft["scope"] == "project" or is_sensitive else None
        self.memories[saved["id"]] = Memory(
            marker, draft["kind"], seat[0], project,
            draft["sensitivity"], draft["for_agent"], held, False,
        )  # fmt: skip

    @rule(seat=seats, number=picks)
    def agent_edits(self, seat, number):
        record_id, memory = self.pick(number)
        if memory is None or seat[0] in self.muted:
            return
        marker, text = self.words()
        reply = self.attempt(seat, "update", id=record_id, text=text)
        if not memory.may_reach(seat):
            assert reply == "not_found"
        elif not memory.current:
            assert reply == "invalid"
        elif memory.kind == "event" and memory.writer != seat[0]:
            assert reply == "forbidden"
        elif memory.kind != "event" and (memory.confirmed or memory.sensitivity == "sensitive"):
            assert reply["held"]  # No seat may ever see this marker.
        else:
            assert (reply["id"], reply["held"]) == (record_id, False)
            memory.marker = marker

    @rule(seat=seats, number=picks)
    def agent_forgets(self, seat, number):
        record_id, memory = self.pick(number)
        if memory is None or seat[0] in self.muted:
            return
        reply = self.attempt(seat, "forget", id=record_id)
        is_own = memory.writer == seat[0] and not memory.confirmed
        if reply == "not_found":
            assert not memory.may_reach(seat)
        elif is_own:
            assert reply["outcome"] == "erased"
            del self.memories[record_id]
        else:
            assert memory.may_reach(seat)
            memory.withdrawn = not memory.confirmed and memory.writer != "owner"
            assert reply["outcome"] == ("hidden" if memory.withdrawn else "requested")

    @rule(number=picks, action=st.sampled_from(["confirm", "confirm", "reject", "revoke", "erase"]))
    def owner_decides(self, number, action):
        record_id, memory = self.pick(number)
        if memory is None:
            return
        if action == "erase":
            self.vault.owner.call("erase", ids=[record_id])
            del self.memories[record_id]
        elif memory.current and memory.kind != "event" and not memory.withdrawn:
            if action == "reject" and memory.confirmed:
                return
            self.vault.owner.call(action, ids=[record_id])
            if action == "confirm":
                memory.confirmed, memory.held = True, False
            else:
                memory.current, memory.withdrawn = False, action == "reject"

    @rule(name=st.sampled_from(list(GRANTS)))
    def owner_toggles_mute(self, name):
        self.vault.owner.call("agent.unmute" if name in self.muted else "agent.mute", name=name)
        self.muted ^= {name}

    @invariant()
    def each_seat_sees_exactly_what_the_model_allows(self):
        for seat in SEATS:
            found = self.attempt(seat, "recall", query="widget", limit=100)
            if seat[0] in self.muted:
                assert found == "paused"
                continue
            expected = {i for i, m in self.memories.items() if m.may_reach(seat) and m.current}
            assert {each["id"] for each in found["items"]} == expected, seat

    @rule(seat=seats)
    def agent_looks_everywhere(self, seat):
        self.attempt(seat, "recall", query="widget", limit=100, history=True)
        self.attempt(seat, "context", query="widget", budget=300)
        self.attempt(seat, "context", action="widget")
        self.attempt(seat, "state.export")
        for record_id, memory in self.memories.items():
            reply = self.attempt(seat, "get", id=record_id)
            assert isinstance(reply, dict) == (memory.may_reach(seat) and seat[0] not in self.muted)

    def teardown(self):
        assert self.vault.owner.call("check")["ok"]


def test_no_agent_ever_sees_what_the_model_forbids(blank_vault):
    run_state_machine_as_test(
        lambda: ScopeMachine(blank_vault),
        settings=settings(max_examples=12, stateful_step_count=40),
    )
