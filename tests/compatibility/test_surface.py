from tests.compatibility.surface import released, surface


def test_no_released_name_has_disappeared():
    assert released() - surface() == set()


def test_every_name_is_listed():
    """If this fails, run `python -m tests.compatibility.surface`."""
    assert surface() - released() == set()
