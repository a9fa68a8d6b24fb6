"""The two themes, and which one the owner chose. No colour is named anywhere else."""

import os
from contextlib import suppress

from textual.theme import Theme

from vault.files import write_atomically
from vault.home import Home

DARK = Theme(
    name="memvault-dark",
    dark=True,
    background="#14161c",
    surface="#1c1f27",
    panel="#2b303c",
    foreground="#dfe2e8",
    primary="#7cc4d8",
    secondary="#b7a5ee",
    accent="#7cc4d8",
    success="#8fcf9a",
    warning="#e9bf72",
    error="#f2918c",
    variables={"muted": "#979eae", "rule": "#3a4050", "cursor": "#26323f"},
)
LIGHT = Theme(
    name="memvault-light",
    dark=False,
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e2dfd6",
    foreground="#23262e",
    primary="#0e637c",
    secondary="#6244b3",
    accent="#0e637c",
    success="#24692f",
    warning="#835500",
    error="#ad2e27",
    variables={"muted": "#5c6270", "rule": "#cbc8bf", "cursor": "#dfebee"},
)

_FILE = "theme"


def chosen_theme(home: Home) -> str:
    with suppress(OSError, UnicodeError):
        if (name := (home.folder / _FILE).read_text().strip()) in (DARK.name, LIGHT.name):
            return name
    # Some terminals name their background: 7 and 15 are the two whites.
    is_light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    return LIGHT.name if is_light else DARK.name


def keep_theme(home: Home, name: str) -> None:
    write_atomically(home.folder / _FILE, name.encode())
