"""One agent's conversation with a vault in the test's own process."""

from dataclasses import replace
from uuid import uuid4

from vault.model.draft import Draft
from vault.model.scope import Grant, Viewer
from vault.service.access.admission import agent_caller
from vault.service.access.agents import add_agent
from vault.service.caller import THE_OWNER
from vault.service.conversations.closing import close_conversation
from vault.service.reading.context import Request, context
from vault.service.writing.remember import Item, remember


class Chat:
    """With `agent=None` it is the owner's."""

    def __init__(self, vault, agent="scout", project="kite", *, shared=False, **grant):
        self.vault = vault
        self.name = uuid4().hex
        owner = replace(THE_OWNER, passed_gate=True)
        if agent is None:
            self.caller = replace(owner, viewer=Viewer(project=project, conversation=self.name))
            return
        if agent not in vault.directory.agents:
            add_agent(vault, owner, agent, Grant(**grant))
        self.caller = agent_caller(vault.directory.agents[agent], project, self.name, shared=shared)

    def save(self, text, **fields):
        return remember(self.vault, self.caller, Item(Draft(text=text, **fields)))["id"]

    def say(self, text, speaker="user", **fields):
        return self.save(text, kind="turn", speaker=speaker, **fields)

    def close(self, summary=None):
        return close_conversation(self.vault, self.caller, summary=summary)

    def briefing(self, query=None):
        return context(self.vault, self.caller, Request(query=query))["text"]

    def record(self, record_id):
        """As the owner sees it. None once it is erased."""
        with self.vault.reading() as everything:
            return everything.find(record_id)

    def proposals(self):
        with self.vault.reading() as everything:
            return everything.where("status = 'proposed' AND NOT hidden ORDER BY number")

    def proposed(self):
        return [each.text for each in self.proposals()]
