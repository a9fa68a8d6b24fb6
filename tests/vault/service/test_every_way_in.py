"""Every rule of admission, against every way to write.

A module that writes records must be listed in `WAYS` or `NO_NEW_WORDS`, or the last test fails.
"""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest

from sync.bundle.daemon.foreign import ForeignImport
from sync.bundle.daemon.proposals import propose
from sync.importers.daemon import intake
from sync.importers.daemon.offer import Offer
from sync.mirror.edits import Edits
from sync.plain.mirror_layout import Line
from sync.plain.mirror_pages import Page, Scopes
from sync.state.merge import State, merge
from sync.state.records import Entry, load_record
from tests.support.chat import Chat
from tests.support.local import open_local_vault
from tests.sync.vaults import OWNER, decide, edit, erase
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.limits import TEXT_BYTES
from vault.service.access.projects import set_excluded
from vault.service.authority import approvals
from vault.service.conversations import review, suggestions
from vault.service.conversations.hooks import Event
from vault.service.conversations.replies import refresh_handoff
from vault.service.writing.conflicts import link
from vault.service.writing.remember import Item, remember_many, update
from vault.service.writing.update import Update
from vault.triage import Clause

TOKEN = "ghp" + "_" + "a1B2c3D4e5" * 3 + "f6G7h8"
_numbers = count(1)


class Scene:
    """A project of its own, with an agent, the owner, and a record that a write may revise."""

    def __init__(self, vault):
        self.vault = vault
        self.project = f"yard{next(_numbers)}"
        self.agent, self.owner = Chat(vault, project=self.project), Chat(vault, None, self.project)
        self.text = f"The {self.project} gate opens at six"
        self.target = self.agent.save(f"The {self.project} van is grey")

    def holding(self, words):
        """Every version of this project's records that has the words anywhere."""
        with self.vault.reading() as everything:
            records = everything.where("project = ?", self.project)
            versions = [v for record in records for v in (record, *everything.revisions(record))]
        return [version for version in versions if words in repr(version)]

    def in_use(self, text):
        with self.vault.reading() as everything:
            records = everything.where("project = ? AND text = ?", self.project, text)
        return [record for record in records if record.is_current(self.vault.now())]

    def entry(self, text):
        """A record as a bundle brings it, claiming all the trust that it can."""
        fields = {"id": f"{self.project}-new", "text": "-", "created_at": "2020-01-01T00:00:00Z"}
        fields |= {"project": self.project, "status": "confirmed", "confirmed": True}
        return Entry(replace(load_record(fields).record, text=text))

    def offer(self, text):
        names = dict.fromkeys(("file", "place", "series", "slot", "digest"), self.project)
        return Offer(text=text, kind="fact", product="notes", project=self.project, **names)


def by_foreign_bundle(scene, text, entry=None):
    with scene.vault.change(OWNER) as change:
        ForeignImport(change, None, {}.get).take([entry or scene.entry(text)], [])


def by_foreign_revision(scene, text):
    known = scene.owner.record(scene.target)
    by_foreign_bundle(scene, text, Entry(replace(known, text=text), (known,)))


def by_replication(scene, text):
    with scene.vault.change(OWNER) as change:
        merge(change, State(entries=[scene.entry(text)]))


def by_import(scene, text):
    """Its preview must foretell it, and store nothing."""
    offers, before = [scene.offer(text)], scene.holding("")
    (foretold,) = intake.take(scene.vault, OWNER, offers, None)
    assert scene.holding("") == before
    (result,) = intake.take(scene.vault, OWNER, offers, scene.project)
    assert foretold.as_json() == result.as_json()


def by_mirror(scene, text, revising=False):
    shown = {scene.target: scene.owner.record(scene.target).revision} if revising else {}
    line = Line(
        number=1,
        text=text,
        id=next(iter(shown), None),
        done=False,
        kind="fact",
        project=scene.project,
        tag=None,
    )
    with scene.vault.change(OWNER) as change:
        Edits(change, Page("project", scene.project), Scopes(), shown).propose([line])


def by_hook(scene, text):
    scene.vault.hooks.handle(scene.agent.caller, Event(moment="reply", text=text))


def by_triage(scene, text):
    scene.agent.say(f"Remember that {text}")


def by_a_change(scene, text):
    scene.agent.say(f"We ditched the {scene.project} van, {text}")


def by_suggestion(scene, text):
    turn = scene.owner.record(scene.agent.say("hello"))
    with scene.vault.change(OWNER) as change:
        suggestions.suggest(change, 0, turn, Clause(text="hello", sentence="hello"))
    (suggestion,) = suggestions.for_review(scene.vault, scene.project)
    suggestions.accept(scene.vault, OWNER, suggestion.number, text)


def by_accepted_change(scene, text):
    turn = scene.agent.say(text, speaker="assistant")
    with scene.vault.change(OWNER) as change:
        link(change, change.records.get(turn), change.records.get(scene.target))
    review.supersede(scene.vault, OWNER, turn, scene.target)


def by_handoff(scene, text):
    scene.agent.save(text, kind="task")
    refresh_handoff(scene.vault, scene.agent.caller)


def by_rewritten_handoff(scene, text):
    task = scene.agent.save("Paint the fence", kind="task")
    refresh_handoff(scene.vault, scene.agent.caller)
    update(scene.vault, scene.agent.caller, Update(id=task, text=text))


def by_lesson(scene, text):
    scene.agent.say("the gate motor crashes at night")
    scene.agent.say(f"Root cause: {text}", speaker="assistant")
    refresh_handoff(scene.vault, scene.agent.caller)


def by_summary(scene, text):
    scene.agent.close(summary=text)


def by_asking_for_approval(scene, text):
    with scene.vault.change(scene.agent.caller) as change:
        approvals.ask(change, text, None, None)


class Way(NamedTuple):
    module: str
    write: Callable[[Scene, str], object]
    exempt: tuple[str, ...] = ()


# The owner may overrule their own earlier decisions.
OWNERS = ("rejected", "forgotten", "excluded", "trust")
# History records what was said, however often and whatever the owner made of it.
HISTORY = ("rejected", "forgotten", "duplicate")
# Another of the owner's devices has already admitted it.
ADMITTED = (*OWNERS, "sensitivity", "echo", "duplicate")

WAYS = {
    "remember": Way("writing/remember", lambda s, text: s.agent.save(text)),
    "replaces": Way("writing/remember", lambda s, text: s.agent.save(text, replaces=s.target)),
    "remember_many": Way(
        "writing/remember",
        lambda s, text: remember_many(s.vault, s.agent.caller, [Item(Draft(text=text))]),
    ),
    "update": Way(
        "writing/remember",
        lambda s, text: update(s.vault, s.agent.caller, Update(id=s.target, text=text)),
    ),
    "owner's remember": Way("writing/remember", lambda s, text: s.owner.save(text), OWNERS),
    "edit": Way("deciding/edit", lambda s, text: edit(s.vault, s.target, text=text), OWNERS),
    "state.import": Way(
        "daemon/proposals",
        lambda s, text: propose(s.vault, s.agent.caller, [{"text": text, "project": s.project}]),
    ),
    "foreign bundle": Way("daemon/foreign", by_foreign_bundle),
    "foreign revision": Way("daemon/foreign", by_foreign_revision),
    "import": Way("daemon/intake", by_import),
    "mirror's new line": Way("mirror/edits", by_mirror),
    "mirror's edited line": Way("mirror/edits", lambda s, text: by_mirror(s, text, True)),
    "hook": Way("conversations/hooks", by_hook, HISTORY),
    "triage": Way("conversations/extraction", by_triage),
    # The user's own words may replace a confirmed fact.
    "a change in a turn": Way("conversations/changes", by_a_change, (*HISTORY, "trust")),
    "accepted suggestion": Way("conversations/suggestions", by_suggestion, OWNERS),
    # It copies one sentence of a stored turn, from which any echo has already gone.
    "accepted change": Way("conversations/review", by_accepted_change, (*OWNERS, "echo")),
    # The task that a handoff lists is a record of another kind than its twin.
    "handoff": Way("conversations/handoffs", by_handoff, ("duplicate",)),
    "rewritten handoff": Way("conversations/handoffs", by_rewritten_handoff, ("duplicate",)),
    "lesson": Way("conversations/replies", by_lesson, HISTORY),
    "summary": Way("conversations/closing", by_summary, HISTORY),
    # The socket takes only one short line as an action, which no briefing is.
    "approval request": Way("authority/approvals", by_asking_for_approval, ("echo",)),
    "restore or sync": Way("state/merge", by_replication, ADMITTED),
}
NO_NEW_WORDS = {
    "privacy/spreading", "privacy/subjects",  # mark what is stored
    "forgetting/forget", "upkeep/upgrade",  # take words out of it
    "daemon/twins",  # carries a mark from one copy to the other
    "writing/plan", "writing/update", "writing/write_path", "writing/conflicts",  # the path itself
    "access/projects", "deciding/decisions", "deciding/inbox",  # move or undo what is stored
    "state/edit_conflicts", "state/key_conflicts",  # store what the merge has screened
}  # fmt: skip


def admits(scene, write):
    """Without this, a way that stored nothing at all would pass every other rule."""
    write(scene.text)
    assert scene.holding(scene.text)


def secrets(scene, write):
    write(f"The deploy token is {TOKEN}")
    assert not scene.holding(TOKEN)


def limits(scene, write):
    write("gate " * 14_000)
    assert all(len(version.text.encode()) <= TEXT_BYTES for version in scene.holding("gate"))


def sensitivity(scene, write):
    write(f"My wife was diagnosed with diabetes in {scene.project}")
    assert {version.sensitivity for version in scene.holding("diabetes")} == {"sensitive"}


def rejected(scene, write):
    decide(scene.vault, scene.agent.save(scene.text), "reject")
    write(scene.text)
    assert not scene.in_use(scene.text)


def forgotten(scene, write):
    erase(scene.vault, scene.owner.save(scene.text))
    write(scene.text)
    assert not scene.in_use(scene.text)


def excluded(scene, write):
    set_excluded(scene.vault, OWNER, scene.project, True)
    write(scene.text)
    assert not scene.holding(scene.text)


def echo(scene, write):
    scene.owner.save(scene.text)
    briefing = scene.agent.briefing()
    assert scene.text in briefing
    write("\n" + briefing)
    assert len(scene.holding(scene.text)) == 1


def duplicate(scene, write):
    scene.owner.save(scene.text)
    write(scene.text)
    assert len([record for record in scene.in_use(scene.text) if record.kind != "turn"]) == 1


def trust(scene, write):
    decide(scene.vault, scene.target, "confirm")
    confirmed = scene.owner.record(scene.target)
    write(scene.text)
    assert scene.in_use(confirmed.text)
    assert not any(version.confirmed for version in scene.holding(scene.text))


RULES = (
    admits,
    secrets,
    limits,
    sensitivity,
    rejected,
    forgotten,
    excluded,
    echo,
    duplicate,
    trust,
)


@pytest.fixture(scope="module")
def one_vault(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("no-models")))
        with closing(open_local_vault(tmp_path_factory.mktemp("ways") / "vault")) as opened:
            yield opened


@pytest.mark.parametrize(
    ("way", "rule"),
    [(way, rule) for way in WAYS for rule in RULES if rule.__name__ not in WAYS[way].exempt],
)
def test_the_rule_holds(one_vault, way, rule):
    scene = Scene(one_vault)

    def write(text):
        with suppress(VaultError):
            WAYS[way].write(scene, text)

    rule(scene, write)


def test_no_way_to_write_is_missing():
    writes = re.compile(
        r"change\.(?:add|revise|adopt|cut)\(|writing\.write_path import|\b(?:decide_|apply_)"
        r"(?:update|revision)\(|edit_conflicts\.store\("
    )
    root = Path(__file__).parents[3]
    writers = {
        f"{path.parent.name}/{path.stem}"
        for package in ("vault", "sync", "tui")
        for path in (root / package).rglob("*.py")
        if writes.search(path.read_text())
    }
    assert writers - NO_NEW_WORDS == {way.module for way in WAYS.values()}
