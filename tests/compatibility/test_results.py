from tests.compatibility import results


def lost_fields(released, now):
    """A list may be empty this time, but every method and command must have answered."""
    lost = {
        place: names - now.get(place, set())
        for place, names in released.items()
        if place in now or " ." not in place
    }
    return {place: names for place, names in lost.items() if names}


def test_no_released_field_has_gone_from_a_result(tmp_path, model_on_disk):
    assert lost_fields(results.released(), results.record_results(tmp_path)) == {}


def test_a_field_that_goes_is_noticed():
    released = {"method list": {"items"}, "method list .items[]": {"id", "text"}}
    renamed = {"method list": {"items"}, "method list .items[]": {"id", "words"}}
    assert lost_fields(released, renamed) == {"method list .items[]": {"text"}}
    assert lost_fields(released, {}) == {"method list": {"items"}}
