"""Short stories about a vault, each told over the real socket. A file is a category."""

import pytest


@pytest.fixture
def vault(blank_vault):
    return blank_vault


@pytest.fixture
def owner(vault):
    """The owner, working in the project `kite`."""
    return vault.as_owner("kite")


@pytest.fixture
def ada(vault):
    return vault.agent("ada", "kite")


@pytest.fixture
def bob(vault):
    return vault.agent("bob", "kite")
