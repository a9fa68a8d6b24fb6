"""What the clause model predicts. Training and the daemon share this order of outputs."""

from vault.model.record import Kind

LASTING: dict[str, Kind] = {
    "rule": "instruction",
    "pref": "preference",
    "me": "personal",
    "people": "relationship",
    "fact": "fact",
    "decision": "decision",
    "task": "task",
    "goal": "goal",
}
CLASSES = (
    *LASTING,
    "no",
    "done",  # reports that work is finished or cancelled
    "end",  # says that something no longer holds, and gives no new value
    "vague",  # would last, but cannot stand alone
)
FLAGS = (
    "g",  # about the person, in every project
    "c",  # a new value in place of an older one
    "s",  # sensitive
    "f",  # not English
    "u",  # in a language that the model has not learned
)
