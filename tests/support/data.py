"""Public data sets, which are not part of the project."""

import os
from pathlib import Path

import pytest


def data_folder():
    folder = os.environ.get("MEMVAULT_TEST_DATA")
    if not folder:
        pytest.skip("MEMVAULT_TEST_DATA is not set")
    return Path(folder).resolve()
