import pytest

from sync.bundle.envelope import Key, Lock
from sync.bundle.importing import import_bundle
from sync.bundle.reading import open_bundle
from sync.export import export
from tests.support.bundles import IDENTITY, RECIPIENT
from tests.support.vaults import RunningVault


@pytest.fixture(scope="module")
def other_vault(tmp_path_factory):
    with RunningVault(tmp_path_factory.mktemp("other")) as running:
        yield running


@pytest.fixture
def project(request):
    """A project's name that no other test of a shared vault uses."""
    return f"p{abs(hash(request.node.nodeid)) % 10**9}"


@pytest.fixture
def save(tmp_path):
    def save(vault, name="saved.age", **options):
        export(vault.owner, tmp_path / name, lock=Lock(recipients=(RECIPIENT,)), **options)
        return tmp_path / name

    return save


@pytest.fixture
def load():
    def load(vault, source, **options):
        bundle = open_bundle(source, Key(identity=str(IDENTITY)), own=options.get("own", False))
        return import_bundle(vault.owner, bundle, **options)

    return load
