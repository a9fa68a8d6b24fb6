"""Fuzz targets for the parsers that we wrote."""

import importlib
from pathlib import Path


def target_names():
    return sorted(each.stem for each in Path(__file__).with_name("targets").glob("[a-z]*.py"))


def load_target(name):
    return importlib.import_module(f"tests.fuzz.targets.{name}")


def seeds_of(target):
    return list(target.seeds() if hasattr(target, "seeds") else target.SEEDS)
