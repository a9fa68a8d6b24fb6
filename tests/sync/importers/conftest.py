import time

import pytest


@pytest.fixture(autouse=True)
def local_zone(monkeypatch):
    """Dates in notes are local. The zone is UTC unless a test calls this with another."""

    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    move_to("UTC")
    yield move_to
    monkeypatch.undo()
    time.tzset()
