import re
import subprocess
import sys

import pytest

from sync.daemon import whole_api
from tests.support.docs import example, page
from tests.support.programs import require


def documented_methods():
    """Each method in the page's tables: whether it is the owner's, is gated, and its parameters."""
    methods = page("protocol.md").partition("## Methods for agents")[2]
    found = {}
    for owner_only, tables in enumerate(methods.split("## Methods for the owner")):
        for names, parameters in re.findall(r"^\| (`.*?) \|(.*?)\|", tables, re.MULTILINE):
            for name in re.findall(r"`(.*?)`", names):
                found[name] = (
                    bool(owner_only),
                    "†" in names,
                    set(re.findall(r"\w+\??", parameters)),
                )
    return found


def test_the_page_has_every_method_with_its_parameters():
    served = {
        name: (
            method.owner_only,
            method.gate is not None,
            {n if f.is_required() else f"{n}?" for n, f in method.params.model_fields.items()},
        )
        for name, method in whole_api().methods.items()
        if not method.internal
    }
    assert documented_methods() == served, "bring docs/protocol.md up to date"


@pytest.mark.parametrize("language", ["python", "js"])
def test_the_pages_client_remembers_recalls_and_reports_a_refusal(blank_vault, tmp_path, language):
    if language == "js":
        require("node")
    program, name = {
        "python": ([sys.executable, "-I", "-S"], "client.py"),  # With no package installed.
        "js": (["node"], "client.mjs"),
    }[language]
    (tmp_path / name).write_text(example("protocol.md", language), encoding="utf-8")

    def run(token):
        return subprocess.run(
            [*program, tmp_path / name, blank_vault.home.socket],
            env=blank_vault.environment | {"MEMVAULT_TOKEN": token},
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )

    assert run(blank_vault.add_agent("scout")).stdout == "The café opens at seven\n"
    assert [(r["source"], r["project"]) for r in blank_vault.records()] == [("scout", "kite")]
    refused = run("wrong")
    assert refused.returncode != 0 and "unauthenticated: " in refused.stderr
