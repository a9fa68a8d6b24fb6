from contextlib import closing
from itertools import count

import pytest

from tests.support.hooked import Hooked
from tests.support.local import open_local_vault

_numbers = count(1)


@pytest.fixture(scope="module")
def one_vault(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("no-models")))
        with closing(open_local_vault(tmp_path_factory.mktemp("reading") / "vault")) as opened:
            yield opened


@pytest.fixture
def talk(one_vault):
    """Opens conversations in a project of the test's own. `talk(None)` is the owner's."""
    project = f"yard{next(_numbers)}"
    return lambda agent="scout": Hooked(one_vault, agent, project)
