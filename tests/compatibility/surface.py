"""Every name that a program can rely on. After adding one: python -m tests.compatibility.surface"""

import inspect
from pathlib import Path

import typer.main

from memvault import types as client_types
from sync.daemon import whole_api
from tui.cli.app import build_app
from vault.agents.mcp.tools import TOOLS
from vault.server.client import Client
from vault.server.session import Hello

RELEASED = Path(__file__).with_name("surface.txt")


def walk_commands(command=None, path="memvault"):
    command = command or typer.main.get_command(build_app())
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from walk_commands(child, f"{path} {name}")


def surface():
    names = set()
    for path, command in walk_commands():
        flags = [f for p in command.params for f in (*p.opts, *p.secondary_opts) if f[0] == "-"]
        names |= {f"command {path}", *(f"flag {path} {flag}" for flag in flags)}
    for name, params in [
        ("hello", Hello),
        *((n, m.params) for n, m in whole_api().methods.items() if not m.internal),
    ]:
        names |= {f"method {name}", *(f"parameter {name} {p}" for p in params.model_fields)}
    for name, function in inspect.getmembers(Client, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            names |= {f"python Client.{name} {p}" for p in inspect.signature(function).parameters}
    for name, shape in vars(client_types).items():
        if getattr(shape, "__module__", None) == client_types.__name__:
            names |= {f"field {name} {field}" for field in shape.__annotations__}
    for tool in TOOLS.values():
        names |= {f"tool {tool.name}", *(f"argument {tool.name} {p}" for p in tool.properties)}
    return names


def released():
    return set(RELEASED.read_text().splitlines()) if RELEASED.exists() else set()


if __name__ == "__main__":
    # Only ever adds: a name that was released stays listed, and so stays required.
    RELEASED.write_text("".join(f"{name}\n" for name in sorted(released() | surface())))
