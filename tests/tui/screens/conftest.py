import os
from functools import partial
from unittest import mock

import pytest

from tests.support.vaults import PASSPHRASE, clean_environment
from tests.tui.driver import opened


@pytest.fixture(autouse=True)
def user_home(tmp_path):
    """The UI runs in this process, and so would a daemon that it starts."""
    folder = tmp_path / "user"
    folder.mkdir()
    with mock.patch.dict(os.environ, clean_environment(folder), clear=True):
        yield folder


@pytest.fixture
def tui(blank_vault):
    """Opens the UI, past the gate unless `passphrase=None`, and presses the given keys."""
    return partial(opened, blank_vault.home, passphrase=PASSPHRASE)
