"""A conversation that goes through the daemon's side of the hooks, in the test's own process."""

from tests.support.chat import Chat
from vault.service.conversations.hooks import Event


class Hooked(Chat):
    def hook(self, moment, text="", **fields):
        """What the model is told, less triage's note."""
        told = self.vault.hooks.handle(self.caller, Event(moment=moment, text=text, **fields))
        return told.context.partition("memvault note")[0].strip()

    def start(self, **fields):
        return self.hook("start", **fields)

    def exchange(self, prompt, reply):
        self.hook("prompt", prompt)
        self.hook("reply", reply)
        return self

    def ask(self, prompt):
        """What a prompt adds to the briefing."""
        self.start()
        return self.hook("prompt", prompt)

    def states(self, text, **fields):
        """The user says it, and the model saves it in those words."""
        self.say(text)
        return self.save(text, quote=text, **fields)


def under(heading, briefing):
    """The lines of the section whose heading starts like this."""
    section = briefing.partition(f"\n## {heading}")[2].partition("\n## ")[0]
    return [line for line in section.splitlines() if line.startswith("- ")]


def unmarked(briefing):
    return "\n".join(line for line in briefing.splitlines() if "outdated" not in line)
