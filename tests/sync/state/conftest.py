import pytest

from tests.sync.vaults import dumped, exchange, findings


@pytest.fixture
def pair(vaults):
    """Two vaults, which must agree and be sound once the test is over."""
    one, other = vaults.new(), vaults.new()
    yield one, other
    exchange(one, other)
    exchange(one, other)
    assert dumped(one) == dumped(other)
    assert findings(one) == findings(other) == []
