"""What a prompt brings up, by keywords alone and with the real model."""

import pytest

from tests.support.vaults import RunningVault

COOKIE = "The flaky checkout test came from a stale cookie."
DOCKER = "The build is slow because the Docker cache is dropped on each run."
TURNS = [
    "yes",
    "Thanks, that works",
    "Run the tests again",
    "Why is the build slow?",
    COOKIE,
    DOCKER,
]


@pytest.fixture(scope="module", params=["keywords", "model"])
def brought_up(request, tmp_path_factory):
    has_model = request.param == "model"
    if has_model:
        request.getfixturevalue("model_on_disk")
    with RunningVault(tmp_path_factory.mktemp("relevance"), model=has_model) as vault:
        vault.owner.remember_many({"text": t, "kind": "turn", "speaker": "Ada"} for t in TURNS)
        if has_model:
            vault.wait_until_indexed()
        vault.add_agent("scout", capture=False)

        def ask(prompt):
            text = vault.agent("scout").call("hook.event", moment="prompt", text=prompt)["context"]
            return [turn for turn in TURNS if f'"{turn}"' in text]

        yield ask


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Remind me how we fixed that flaky checkout last time", [COOKIE]),
        ("Docker?", [DOCKER]),
        ("What makes our build so slow?", [DOCKER]),
        ("Paste:\n" + "0 " * 3000 + "\nIs that the flaky checkout test?", [COOKIE]),
        ("yes", []),
        ("Thanks, that works", []),
        ("Run the tests", []),
        ("Write a slow waltz about autumn", []),
        ("What is the capital of Peru?", []),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_prompt_brings_up_only_what_adds_to_it(brought_up, prompt, expected):
    assert brought_up(prompt) == expected
