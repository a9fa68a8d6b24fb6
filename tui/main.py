"""The `memvault` command.

Hooks, the MCP bridge and the daemon are dispatched before the CLI is imported: that import alone
costs several times a bare start of Python.
"""

import gc
import os
import sys


def main() -> int:
    gc.set_threshold(50_000)  # At the usual 700, collecting takes a quarter of a start.
    argv = sys.argv[1:]
    if len(argv) > 1 and argv[0] == "--home":
        os.environ["MEMVAULT_HOME"], argv = argv[1], argv[2:]
    elif argv and argv[0].startswith("--home="):
        os.environ["MEMVAULT_HOME"], argv = argv[0].removeprefix("--home="), argv[1:]

    match argv[:1]:
        case ["hook"]:
            from vault.agents.hooks import main as run
        case ["mcp"]:
            from vault.agents.mcp import main as run
        case ["serve"]:
            from tui.serve import main as run
        case _ if sys.getfilesystemencoding() != "utf-8":
            # Under a legacy locale, only Python's UTF-8 mode reads both text and paths right.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "tui.main", *argv])
        case _:
            from tui.cli.app import run as run_cli

            return run_cli(argv)
    return run(argv[1:])


if __name__ == "__main__":
    sys.exit(main())
