"""Use an installed memvault as a new owner would: the demo, the TUI and MCP."""

import asyncio
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

import mcp

MEMORY = "The kiln cools for nine hours"


def memvault(*arguments):
    return subprocess.check_output(["memvault", *arguments], stdin=subprocess.DEVNULL, text=True)


async def through_mcp():
    server = mcp.StdioServerParameters(command="memvault", args=["mcp", "--agent", "scout"])
    async with mcp.Client(server) as client:
        await client.call_tool("remember", {"text": MEMORY})
        return (await client.call_tool("recall", {"query": "kiln"})).content[0].text


def first_screen():
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
    tui = subprocess.Popen(["memvault"], stdin=terminal, stdout=terminal, stderr=terminal)
    painted, deadline = b"", time.monotonic() + 60
    while b"nine hours" not in painted and time.monotonic() < deadline:
        if select.select([screen], [], [], 1)[0]:
            painted += os.read(screen, 65536)
    tui.kill()
    return painted.decode(errors="replace")


assert "<memvault-briefing>" in memvault("demo")
os.environ["MEMVAULT_PASSPHRASE"] = "a passphrase for one minute"
memvault("init", "--no-keyring", "--no-model")
try:
    memvault("agent", "add", "scout")
    assert MEMORY in asyncio.run(through_mcp())
    with open("vault.py", "w"):  # A user's own module of that name must not get in the way.
        subprocess.check_call([sys.executable, "-c", "from memvault import Client, types"])
    os.remove("vault.py")
    assert "nine hours" in first_screen()
finally:
    memvault("stop")
print("The installed package runs the demo, MCP and the TUI.")
