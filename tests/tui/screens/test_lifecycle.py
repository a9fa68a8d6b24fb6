import re
import signal

import pytest

from memvault import launch
from tests.support.vaults import PASSPHRASE
from tests.tui.driver import opened


async def test_first_run_then_lock_and_recover_with_the_code_it_showed(make_vault, user_home):
    vault = make_vault(create=False)
    async with opened(vault.home) as ui:
        await ui.choose("Start a new vault")
        await ui.see("Create your vault")
        await ui.fill("first try", "other try")
        await ui.see("differ")
        assert not vault.home.has_vault
        await ui.press("ctrl+u")
        await ui.fill("first try")
        await ui.see("Use a weak passphrase?")
        assert not vault.home.has_vault
        await ui.press("y")
        await ui.see("Your recovery code")
        code = re.search(r"\w+(?:-\w+){4,}", ui.text)[0]
        await ui.press("escape", "ctrl+c", "enter")  # Neither may lose the code.
        await ui.see("is needed first")
        await ui.press("space", "enter")
        for step in ("Fetch the search model?", "Connect a client", "Import"):
            await ui.see(f"─ {step} ─")
            await ui.press("escape")
        await ui.see("Back up every day")
        await ui.press("enter")
        await ui.see("Backups are on")
        assert len(list(user_home.glob("memvault-backups/*.age"))) == 1
        await ui.press("escape")
        await ui.see("Nothing is remembered here yet", "Memory on")

        await ui.press("L")
        await ui.see("The vault is locked")
        await ui.type(code)
        await ui.press("tab", "space", "enter")
        await ui.see("Choose a new passphrase")
        await ui.fill("plum kiln otter", "plum kiln otter")
        await ui.see("True now")
        await ui.press("9")
        await ui.choose("Change the passphrase")
        await ui.see("Present")
        await ui.fill("plum kiln otter", PASSPHRASE, PASSPHRASE)
        await ui.see("The passphrase is changed")
    assert vault.owner.call("unlock", passphrase=PASSPHRASE) == {"locked": False}


async def test_leaving_the_first_run_makes_nothing(make_vault):
    vault = make_vault(create=False)
    async with opened(vault.home) as ui:
        await ui.choose("Start a new vault")
        await ui.see("Create your vault")
        await ui.press("escape")
        await ui.see("Welcome")
        await ui.press("escape")
    assert not vault.home.folder.exists()


async def test_a_lock_from_outside_clears_the_screen_and_the_passphrase(tui, blank_vault):
    blank_vault.owner.remember("The safe is behind the mirror")
    async with tui("3", "e") as ui:
        await ui.see("Privacy")
        blank_vault.owner.call("lock")
        await ui.see("The vault is locked")
        assert "mirror" not in ui.text
        assert ui.app.link.passphrase is None
        await ui.fill("a guess")
        await ui.see("Wrong passphrase")
        await ui.fill(PASSPHRASE)
        await ui.see("The safe is behind the mirror")
        assert ui.app.link.passphrase == PASSPHRASE

        blank_vault.owner.call("lock")
        await ui.see("The vault is locked")
        blank_vault.owner.call("unlock", passphrase=PASSPHRASE)
        await ui.see("The safe is behind the mirror")


async def test_it_outlives_a_frozen_a_stopped_and_a_crashed_daemon(vault):
    vault.owner.remember("Lamps are trimmed at dusk")
    async with opened(vault.home, "3", passphrase=PASSPHRASE) as ui:
        vault.process.send_signal(signal.SIGSTOP)
        await ui.press("2", "question_mark")
        await ui.see("Help: Inbox")
        await ui.press("escape", "3")
        vault.process.send_signal(signal.SIGCONT)
        await ui.settle()

        vault.stop()
        await ui.see("No daemon", "The daemon was stopped")
        await ui.look()
        await ui.look()
        assert not launch.is_running(vault.home)
        vault.start()
        vault.owner.remember("Wicks come from town")
        await ui.see("Wicks come from town", "Memory on")

        vault.kill()
        await ui.see("No daemon")
        await ui.see("Memory on")
        vault.owner.remember("Oil is kept below")
        await ui.see("Oil is kept below")


async def test_a_crash_report_holds_no_memory(tui, blank_vault, monkeypatch, capsys):
    blank_vault.owner.remember("The password hint is walrus")

    def broken(story, *_):
        raise KeyError(story.record["text"])

    monkeypatch.setattr("tui.screens.browse.record_page", broken)
    with pytest.raises(KeyError):
        async with tui("1") as ui:
            await ui.press("3")
            await ui.until(lambda: ui.app.return_code)
    printed = "".join(capsys.readouterr())
    assert "This is a bug (KeyError)" in printed
    assert "walrus" not in printed
