import pytest

from tests.support.keyring import secret_service


@pytest.fixture(autouse=True)
def no_session_bus(monkeypatch, tmp_path):
    """Keep every test here away from the developer's own keyring and its configuration."""
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND", raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


@pytest.fixture(scope="module")
def running_service():
    with secret_service() as service:
        yield service


@pytest.fixture
def service(running_service, no_session_bus, monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", running_service.address)
    return running_service
