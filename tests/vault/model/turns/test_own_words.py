"""Whose words a turn holds. THEIRS is never the user's, and MINE always is."""

import pytest

from vault.model.spoken import spoken_text
from vault.model.turns.own_words import holds_paste, own_sentences, typed_parts

THEIRS, MINE = "I prefer gas kilns.", "we fire on fridays"


@pytest.mark.parametrize(
    "sent",
    [
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nA job ended.\n\n{}",
        '<teammate-message teammate_id="a" color="red">{}</teammate-message>',
        "Another Claude session sent a message: {}",
        '<cross-session-message from="b">\n{}\n</cross-session-message>',
        '<codex_internal_context source="goal">{}</codex_internal_context>',
        "<user_action>\n<context>{}</context>\n</user_action>",
        "<relevant-memories>{}</relevant-memories>",
        "<bash-input>echo {}</bash-input>",
        "<command-name>/tidy</command-name>\n<command-args></command-args>",
        "Base directory for this skill: /a\n\n{}",
        "Stop hook feedback:\n{}",
        "This session is being continued from a previous conversation. {}",
        "[Request interrupted by user]",
    ],
)
def test_what_a_client_or_another_agent_wrote_is_dropped(sent):
    assert spoken_text(sent.format(THEIRS)).text == ""


@pytest.mark.parametrize(
    "sent",
    [
        "# Context from my IDE setup:\n\n## Active selection:\n{0}\n## My request for Codex:\n{1}",
        "<user_info>{0}</user_info>\n<user_query>{1}</user_query>",
        "{1}\n[SYSTEM NOTIFICATION] {0}",
    ],
)
def test_what_was_typed_beside_it_stays(sent):
    assert spoken_text(sent.format(THEIRS, MINE)).text == MINE


@pytest.mark.parametrize(
    "sent",
    [
        '<pasted_content id="7">\n{0}\n</pasted_content id="7">\n\n {1}',
        '{1} <pasted_content id="7">so. {0}</pasted_content id="7">',
        '<pasted_content id="7"></pasted_content>\n{0}</pasted_content id="7">{1}',
        '{0}\n</pasted_content id="7">\n{1}',
        "{1}.\nfrom dana in chat:\n{0}",
        "{1}. Dana wrote: {0}",
        "{1}\nDana 10:42 AM\n{0}",
        "{0} And so the letter goes on, for line after line.\n" * 20 + "\n{1}",
        "```\n{0}\n```\n{1}",
        "> {0}\n{1}",
        '<relayed sender="planner">hello. {0}</relayed>\n{1}',
        '{1}. She goes "Well. {0} Truly."',
        "{1}\n\n# Plan\n{0}\n## Steps\n{0}",
        "{1}\n{0}\n[70,000 characters not captured]\n{0}",
    ],
)
def test_a_paste_is_kept_but_is_not_the_users(sent):
    stored = spoken_text(sent.format(THEIRS, MINE)).text
    assert THEIRS in stored
    assert [part.rstrip(".") for part in typed_parts(stored)] == [MINE]
    assert holds_paste(THEIRS, stored) and holds_paste(stored, stored)
    assert not holds_paste(MINE, stored)


def test_the_user_can_take_over_again_after_an_unmarked_paste():
    turn = f"from dana in chat:\n{THEIRS}\n\nAnd more.\n\nanyway {MINE}"
    assert typed_parts(turn) == [f"anyway {MINE}"]


@pytest.mark.parametrize(
    "template",
    [
        "You are a code reviewer.\nNote: the build uses make.\nNever approve without tests.",
        "## Context\nNote: the build uses make.\n\n## Rules\nNever approve without tests.",
        "Note: the build uses make.\nNever approve without tests.\n\n/review the till",
        "Note: the build uses make.\nNever approve without tests.\nARGUMENTS: the till",
    ],
)
def test_a_commands_template_is_not_the_users(template):
    assert list(own_sentences(template)) == []


@pytest.mark.parametrize(
    "typed",
    [
        "like i said: never use tabs",
        "from now on:\nno semicolons",
        "#2 is right, and we keep it",
        "You are a bit too wordy.",
        "Why is <system-reminder> in the log?",
        "/review the till",
    ],
)
def test_what_only_looks_like_a_paste_is_the_users(typed):
    assert typed_parts(typed) == [typed]
