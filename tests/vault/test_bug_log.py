import logging

from vault.bug_log import log_bug


def test_a_bug_is_logged_with_its_place_and_without_its_message(caplog):
    memory = "allergic to " + "quince"
    try:
        int(memory)
    except ValueError as error:
        log_bug(logging.getLogger("vault"), "counting", error)
    assert "counting failed with ValueError" in caplog.text
    assert "int(memory)" in caplog.text
    assert "quince" not in caplog.text
