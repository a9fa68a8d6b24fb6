import pytest

from tests.sync.vaults import Blanks, Vaults


@pytest.fixture(scope="session")
def blanks(tmp_path_factory):
    return Blanks(tmp_path_factory.mktemp("blanks"))


@pytest.fixture
def vaults(blanks, tmp_path, monkeypatch):
    """`vaults.new()` opens an empty vault inside the test's process."""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    with Vaults(blanks, tmp_path) as opened:
        yield opened
