import os
from functools import partial
from unittest import mock

import pytest
from textual._compositor import Compositor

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
def tui(blank_vault, monkeypatch):
    """Opens the UI, past the gate unless `passphrase=None`, and presses the given keys.

    It is drawn only when a test reads it. `test_looks` has every frame drawn.
    """
    draw = Compositor.render_update

    def draw_if_read(self, full=False, **options):
        return draw(self, full, **options) if full else self._dirty_regions.clear()

    monkeypatch.setattr(Compositor, "render_update", draw_if_read)
    return partial(opened, blank_vault.home, passphrase=PASSPHRASE)
