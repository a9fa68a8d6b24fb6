import pytest

from tests.sync.folder.devices import Device


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "shared"


@pytest.fixture
def first(vaults, folder):
    device = Device(vaults.new(), folder)
    device.begin()
    return device


@pytest.fixture
def pair_another(vaults, first):
    return lambda name: Device(vaults.new(), first.folder).pair(first.code()["code"], name)


@pytest.fixture
def second(first, pair_another):
    device = pair_another("second")
    first.now()
    return device
