import os
from functools import partial
from unittest import mock

import pytest

from tests.support.vaults import PASSPHRASE, RunningVault, clean_environment
from tests.tui.driver import opened


@pytest.fixture(scope="package")
def _running(tmp_path_factory):
    with RunningVault(tmp_path_factory.mktemp("screens")) as running:
        yield running


@pytest.fixture(autouse=True)
def user_home(tmp_path):
    """The UI runs in this process, and so would a daemon that it starts."""
    folder = tmp_path / "user"
    folder.mkdir()
    with mock.patch.dict(os.environ, clean_environment(folder), clear=True):
        yield folder


@pytest.fixture
def tidy_vault(_running):
    """One daemon for all of these tests, emptied of records and agents after each."""
    yield _running
    owner = _running.owner
    if ids := [each["id"] for each in _running.records()]:
        owner.call("erase", ids=ids)
    for agent in owner.call("agent.list")["items"]:
        owner.call("agent.revoke", name=agent["name"])
    _running.tokens.clear()


@pytest.fixture
def tui(tidy_vault):
    """Opens the UI, past the gate unless `passphrase=None`, and presses the given keys."""
    return partial(opened, tidy_vault.home, passphrase=PASSPHRASE)
