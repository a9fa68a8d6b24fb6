import pytest

from tests.support.chat import Chat
from tests.support.pages import decrypted_pages
from tests.support.vaults import refusal
from tests.sync.vaults import OWNER, texts
from vault.model.times import DAY
from vault.service.configure import change_settings


@pytest.fixture
def chat(local_vault):
    """A conversation of 40 days ago."""
    chat = Chat(local_vault)
    chat.prompt = chat.say("Why does the plumtree exporter drop rows?", captured=True)
    chat.save("Exports use semicolons", kind="decision")
    chat.summary = chat.close()["summary"]
    local_vault.now.advance(40 * DAY)
    return chat


def test_a_shorter_period_erases_old_turns_after_a_preview(local_vault, chat):
    assert "plumtree" in chat.record(chat.summary).text
    error = refusal(change_settings, local_vault, OWNER, turn_retention_days=30)
    assert "would erase 1 turn" in error.message
    assert chat.record(chat.prompt) and local_vault.settings.turn_retention_days == 180

    change_settings(local_vault, OWNER, may_erase=True, turn_retention_days=30)
    assert b"plumtree" not in decrypted_pages(local_vault, local_vault.keys.database_key)
    assert "semicolons" in texts(local_vault, "kind = 'summary'")[0]


@pytest.mark.parametrize("days", [50, 400])
def test_stored_turns_get_the_new_period(local_vault, chat, days):
    change_settings(local_vault, OWNER, turn_retention_days=days)
    turn = chat.record(chat.prompt)
    assert turn.lapses_at == turn.created_at + days * DAY
