"""The demo's everyday conversations. The speakers take turns, and the user begins.

The triage model's scores differ a little between processors, so each of the user's lines is worded
to score far from every threshold. Otherwise the demo's pictures would differ too.
"""

from typing import NamedTuple

from memvault.types import Kind, Sensitivity
from tui.demo.stage import Stage


class Saved(NamedTuple):
    """What the agent remembers after the line before it."""

    text: str
    kind: Kind = "fact"
    key: str | None = None


class Talk(NamedTuple):
    days_ago: int
    agent: str
    project: str
    lines: tuple[str | Saved, ...]
    sensitivity: Sensitivity | None = None


TALKS = (
    Talk(25, "concierge", "studio", (
        "What would a fair kiln rota for my friend Marek and me look like?",
        Saved("Shares the kiln with Marek, a week each", key="kiln-rota"),
        "Here is one with alternate weeks, starting with yours. Marek gets the bank holiday.",
        "Does Marek need to see it first?",
        "Yes, it moves one of his firings. I have left the dates in pencil.",
    )),
    Talk(20, "concierge", "studio", (
        "What should my apprentice Tomas learn in his first month?",
        Saved("Tomas is the apprentice, and comes on Tuesdays", "relationship", "apprentice"),
        "Wedging and reclaiming clay first, then cylinders. Leave glazing until week four.",
        "When could Tomas load the kiln?",
        "Only with you beside him. A shelf that touches an element is a costly lesson.",
    )),
    Talk(18, "claude-code", "web-shop", (
        "Why does the checkout round some totals down by a penny?",
        "The discount is taken off each line as a float, and the lines are then added up.",
        "Would my accountant Priya see that in the quarterly export?",
        Saved("Priya does the accounts, and wants the export as CSV", "relationship"),
        "She would: eleven orders differ. I have listed them in rounding.csv.",
    )),
    Talk(15, "codex", "web-shop", (
        "Which couriers does the shop know about?",
        Saved("We use Parcelwing for delivery and Tillpoint for payments"),
        "Only Parcelwing. Tillpoint takes the payment before a label is printed.",
    )),
    Talk(13, "concierge", "lisbon-trip", (
        "What could I take as a present for my sister Ines?",
        "She admired the celadon bowls. Two would fit in hand luggage, wrapped in jumpers.",
        "Is the fair anywhere near where Ines lives in Lisbon?",
        "About twenty minutes by tram. The fair is by the river, in Belém.",
    )),
    Talk(9, "concierge", "studio", (
        "How do I word a goodbye card for Marek, who is moving to Leeds?",
        Saved("Has the kiln alone now that Marek has moved to Leeds", key="kiln-rota"),
        "Thank him for one particular thing. The night that you saved the big firing would do.",
        "Would the empty bench suit Tomas?",
        Saved("Tomas comes on Tuesdays and Fridays", "relationship", "apprentice"),
        "It has the best light, so it would suit someone who is learning to trim.",
    )),
    Talk(6, "concierge", "lisbon-trip", (
        "Can flying bring on a migraine?",
        "It can: pressure, dry air and missed meals all play a part. Ask your doctor about timing.",
    ), "sensitive"),
    Talk(3, "claude-code", "web-shop", (
        "Which figures did Priya ask for, for sales to Portugal?",
        "Net, VAT and gross for each order, in euros, with the rate on the day.",
        "Can the checkout record that rate?",
        "Yes, with one new column in Postgres. I will write the migration first.",
    )),
    Talk(2, "codex", "web-shop", (
        "We don't use Parcelwing any more.",
        "Then I will print plain labels, with the fragile mark on two sides.",
        "From now on always do it that way.",
        "I will.",
    )),
    Talk(1, "concierge", "lisbon-trip", (
        "Which evening in Lisbon is free for dinner with Ines?",
        "The Thursday. The fair closes at five that day, and nothing else is booked.",
        "Can you find somewhere that she could walk to?",
        Saved("Book a table near Ines for the Thursday of the fair", "task"),
        "There are three small places within ten minutes of her street. I will check their hours.",
    )),
)  # fmt: skip


def hold(stage: Stage, talk: Talk) -> None:
    agent = stage.agent(talk.agent, talk.project, conversation=f"{talk.project}-{talk.days_ago}")
    turns: list[str] = []
    for line in talk.lines:
        if isinstance(line, Saved):
            agent.call("remember", **line._asdict(), origin="user_stated", derived_from=turns[-1:])
        else:
            speaker = "assistant" if len(turns) % 2 else "user"
            fields = {"kind": "turn", "speaker": speaker, "sensitivity": talk.sensitivity}
            turns.append(agent.call("remember", text=line, **fields)["id"])
    agent.close_conversation()
