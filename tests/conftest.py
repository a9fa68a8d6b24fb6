import os
from contextlib import ExitStack, closing
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from tests.support.keyring import NO_KEYRING
from tests.support.local import open_local_vault
from tests.support.programs import missing
from tests.support.vaults import RunningVault
from vault.model.errors import VaultError
from vault.recall import models

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

for _name in [each for each in os.environ if each.startswith("MEMVAULT_")]:
    if not _name.startswith("MEMVAULT_TEST_"):
        del os.environ[_name]
os.environ.update(NO_KEYRING)


@pytest.fixture(scope="session")
def model_on_disk():
    try:
        models.fetch(models.DEFAULT_MODEL)
    except VaultError as error:
        missing(f"the embedding model is not available: {error}")


@pytest.fixture
def make_vault(tmp_path):
    """Makes as many vaults as a test needs, each with its own daemon."""
    numbers = count(1)
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            RunningVault(tmp_path / f"v{next(numbers)}", **options)
        )


@pytest.fixture
def vault(make_vault):
    """A new vault that searches by keywords."""
    return make_vault()


@pytest.fixture
def model_vault(make_vault, model_on_disk):
    return make_vault(model=True)


@pytest.fixture(scope="module")
def shared_vault(tmp_path_factory):
    """One daemon for a whole module. Its tests keep apart by using their own projects."""
    with RunningVault(tmp_path_factory.mktemp("shared")) as running:
        yield running


@pytest.fixture(scope="session")
def _reused_vault(tmp_path_factory):
    with RunningVault(tmp_path_factory.mktemp("reused")) as running:
        yield running


@pytest.fixture
def blank_vault(_reused_vault):
    """As empty as `vault`, but much quicker: one daemon serves them all. Do not stop it."""
    _reused_vault.empty()
    return _reused_vault


@pytest.fixture
def local_vault(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    with closing(open_local_vault(tmp_path / "vault")) as opened:
        yield opened
