"""`memvault mcp`: a stdio MCP server that passes tool calls to the daemon."""

import argparse
import gc
import logging
import os
import signal
import sys

from vault.agents.environment import is_temporary
from vault.agents.mcp.bridge import Bridge
from vault.home import Home


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if not options.agent and not os.environ.get("MEMVAULT_TOKEN"):
        parser.error("say which agent this is with --agent NAME, or set MEMVAULT_TOKEN")
    if options.project is not None and not options.project.strip():
        parser.error("--project is empty: give a name or a folder, or leave it out")
    _log_to_stderr(options.verbose)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Clients stop their servers with it.

    # Importing the SDK is nearly all of the start-up time, and makes no garbage worth collecting.
    gc.disable()
    from vault.agents.mcp.server import serve

    gc.freeze()
    gc.enable()

    bridge = Bridge(
        Home(options.home),
        agent=options.agent,
        project=options.project,
        audience=options.audience,
        temporary=is_temporary(),
    )
    serve(bridge, is_double=options.plugin and _is_connected_too())
    bridge.close()
    return 0


def _is_connected_too() -> bool:
    from vault.agents.hooks.installed import claude_code_runs_server

    return claude_code_runs_server()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memvault mcp",
        description="Serve the vault to one MCP client over standard input and output.",
        epilog="`memvault connect CLIENT` writes this command into a client's configuration. "
        "With MEMVAULT_TEMPORARY=1 the conversation reads and stores nothing.",
    )
    add = parser.add_argument
    add("--agent", metavar="NAME", help="the agent to act as (default: that of MEMVAULT_TOKEN)")
    add(
        "--project",
        metavar="P",
        help="a project's name or folder (default: the client's root, else the working folder)",
    )
    add(
        "--audience",
        choices=("private", "shared"),
        default="private",
        help="`shared` is for group chats, which get only public records",
    )
    add("--home", metavar="DIR", help="the vault's folder (default: MEMVAULT_HOME)")
    add(
        "--plugin",
        action="store_true",
        help="for Claude Code's plugin: offer nothing if `connect` has set up the same server",
    )
    add("-v", "--verbose", action="store_true", help="log each call's outcome to standard error")
    add("--json", action="store_true", help="no effect: the output is always JSON-RPC")
    return parser


def _log_to_stderr(verbose: bool) -> None:
    logging.basicConfig(stream=sys.stderr, format="memvault mcp: %(message)s")
    logging.getLogger("vault").setLevel(logging.INFO if verbose else logging.WARNING)
    # Clients keep this stream in plain files, and the SDK's messages can quote a request.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
