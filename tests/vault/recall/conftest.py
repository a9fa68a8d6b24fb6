import pytest

from tests.vault.recall.harness import NO_MODEL, Harness, require_model
from vault.recall import models


def _harness(folder, model):
    harness = Harness(folder, model)
    yield harness
    harness.close()


@pytest.fixture
def with_model(tmp_path):
    yield from _harness(tmp_path, require_model(models.DEFAULT_MODEL))


@pytest.fixture
def without_model(tmp_path):
    yield from _harness(tmp_path, NO_MODEL)


@pytest.fixture(params=["with_model", "without_model"])
def either(request):
    return request.getfixturevalue(request.param)
