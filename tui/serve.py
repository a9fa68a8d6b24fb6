"""`memvault serve`: run the daemon. Users' service units name this module, so it stays here.

It parses its own arguments, so that the daemon never holds the CLI's libraries in memory.
"""

import argparse
import gc
import os
import sys

from memvault.launch import PASSPHRASE_VARIABLE
from memvault.system.processes import forbid_core_dumps
from tui.failure import from_os_error, report_failure
from vault.home import Home
from vault.model.errors import VaultError


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="memvault serve",
        description="Run the daemon in the foreground. Any command starts it when it is missing.",
    )
    parser.add_argument("--home", help="the vault's folder")
    parser.add_argument("--json", action="store_true", help="print one JSON object on stopping")
    parser.add_argument(
        "--tcp", type=int, metavar="PORT", help="also listen on 127.0.0.1; 0 picks a free port"
    )
    parser.add_argument("--spawned", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args(argv)
    if options.tcp is not None and not 0 <= options.tcp <= 65535:
        parser.error("--tcp takes a port from 0 to 65535")
    passphrase = os.environ.pop(PASSPHRASE_VARIABLE, None)
    if options.spawned:
        passphrase = os.fsdecode(sys.stdin.buffer.read())
    try:
        _serve(Home(options.home), passphrase or None, options.tcp)
    except VaultError as error:
        return report_failure(error, options.json)
    except OSError as error:
        return report_failure(from_os_error(error), options.json)
    if options.json:
        print('{"stopped": true}')
    return 0


def _serve(home: Home, passphrase: str | None, tcp_port: int | None) -> None:
    # Importing makes no garbage, and looking for some would take a quarter of its time.
    gc.disable()
    # Else pydantic reads every installed package's metadata, and shows what it validates to any
    # plug-in that it finds.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    from vault.keys.slots import KeyFile

    if passphrase and home.has_vault and not home.locked_marker.exists():
        forbid_core_dumps()
        KeyFile(home.keys).prepare_to_unlock(passphrase)
    from sync.daemon import ReplicatedVault, api_on_demand
    from vault.server import daemon

    gc.freeze()
    gc.enable()
    daemon.serve(home, api_on_demand(), ReplicatedVault, passphrase, tcp_port)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
