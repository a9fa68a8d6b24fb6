"""memvault and its peer, each in a temporary home, behind the same few calls over MCP."""

import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.bench import corpus
from tests.support.vaults import MEMVAULT, RunningVault

PEER = "compartment==4.13.0"


@asynccontextmanager
async def connected(server):
    with open(os.devnull, "w") as nowhere:
        async with stdio_client(server, errlog=nowhere) as pipes, ClientSession(*pipes) as session:
            await session.initialize()
            await session.list_tools()
            yield session


async def call(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(f"{tool} failed: {result.content[0].text}")
    return result


def processes(*, of_peer):
    """Every process under this one belongs to one of the two products."""
    children = psutil.Process().children(recursive=True)
    return [each for each in children if ("compartment" in " ".join(each.cmdline())) == of_peer]


def resident_megabytes(*, of_peer):
    return sum(each.memory_info().rss for each in processes(of_peer=of_peer)) / 1e6


class Memvault:
    def __init__(self, folder):
        self.vault = RunningVault(folder, model=True)
        self.vault.add_agent("bench")
        self.vault.owner.call("config.set", name="daily_proposals", value=1_000_000)
        arguments = ["mcp", "--agent", "bench", "--project", "bench"]
        self.server = StdioServerParameters(
            command=MEMVAULT, args=arguments, env=self.vault.environment
        )

    async def load(self, session, turns):
        """A model may not write turns, so loading goes through the socket."""
        client = self.vault.agent("bench", "bench")
        for batch in corpus.batches(turns):
            client.remember_many(batch)
        self.vault.wait_until_indexed()

    async def save(self, session, text):
        await call(session, "remember", text=text)

    async def search(self, session, query):
        await call(session, "recall", query=query, limit=10)

    def megabytes(self):
        return resident_megabytes(of_peer=False)

    def close(self):
        self.vault.close()


class Compartment:
    def __init__(self, folder, command):
        Path(folder).mkdir()
        self._command = str(command)
        self._environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self._run("init", "--passphrase", "only for this benchmark", "--no-app").check_returncode()
        self.close()  # So that its embedding process starts under a server, and is counted.
        self.server = StdioServerParameters(
            command=self._command, args=["serve"], env=self._environment
        )

    async def load(self, session, turns):
        for batch in corpus.batches(turns):
            facts = [{"text": turn["text"]} for turn in batch]
            await call(session, "memory_store_many", facts=facts, source="benchmark")

    async def save(self, session, text):
        await call(session, "memory_store", text=text, source="benchmark")

    async def search(self, session, query):
        await call(session, "memory_search", query=query, top_k=10)

    def megabytes(self):
        return resident_megabytes(of_peer=True)

    def close(self):
        self._run("embed-daemon", "stop")

    def _run(self, *arguments):
        command = [self._command, *arguments]
        return subprocess.run(command, env=self._environment, input=b"", capture_output=True)


def install_peer(folder):
    """Into a virtual environment of its own. Returns its command."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [Path(folder, "bin", "pip"), "install", "--quiet", PEER, "tokenizers<1"]
    subprocess.run(pip, check=True, stdout=sys.stderr)
    return Path(folder, "bin", "compartment")
