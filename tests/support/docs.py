"""The manual's pages, so that tests can run the examples in them."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def example(name, language):
    """The page's first block of code in that language."""
    return re.search(rf"^```{language}\n(.*?)^```$", page(name), re.DOTALL | re.MULTILINE)[1]
