"""Any sentence-transformers model, run in a worker process.

PyTorch stays out of the daemon: it is large, and beside FAISS it can crash on macOS. Texts reach
the worker through a pipe, and the worker ends when the pipe closes.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from vault.recall.embedding.embedder import EmbedderError, Vectors
from vault.recall.models import LocalModel

_WORKER = Path(__file__).with_name("worker.py")
_OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "TRANSFORMERS_OFFLINE": "1"}
_LOAD_SECONDS = 300
_REPLY_SECONDS = 120


class TransformersEmbedder:
    batch_size = 8

    def __init__(self, model: LocalModel) -> None:
        self.identity = model.identity
        self._pipe_lock = threading.Lock()
        self._next_lock = threading.Lock()
        self._model = model
        self._closed = False
        self._worker: subprocess.Popen[bytes] | None = None

    def load(self) -> None:
        model = self._model
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("MEMVAULT_")}
        try:
            self._worker = subprocess.Popen(
                [sys.executable, "-P", str(_WORKER), str(model.folder), model.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # A library's warning may quote its input.
                env=inherited | _OFFLINE | {"OMP_WAIT_POLICY": "PASSIVE"},
            )
        except OSError as error:
            raise EmbedderError(f"its worker did not start ({error.strerror})") from error
        if self._closed:
            self._worker.kill()
        self._exchange(b"", _LOAD_SECONDS)

    def encode(self, texts: Sequence[str], *, as_query: bool = False, threads: int = 1) -> Vectors:
        request = json.dumps({"texts": list(texts), "query": as_query, "threads": threads})
        # Whoever waits holds the place in line, so the background cannot cut in ahead of a query.
        with self._next_lock:
            self._pipe_lock.acquire()
        try:
            reply = self._exchange(request.encode() + b"\n", _REPLY_SECONDS)
        finally:
            self._pipe_lock.release()
        return np.frombuffer(reply, np.float32).reshape(len(texts), -1)

    def _exchange(self, request: bytes, patience: float) -> bytes:
        """The worker answers with a line of JSON, then as many bytes as that line announces."""
        assert self._worker and self._worker.stdin and self._worker.stdout
        watchdog = threading.Timer(patience, self._worker.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._worker.stdin.write(request)
            self._worker.stdin.flush()
            header = json.loads(self._worker.stdout.readline())
            body: bytes = self._worker.stdout.read(header["bytes"])
        except (OSError, ValueError):
            header, body = {"error": "its worker stopped"}, b""
        finally:
            watchdog.cancel()
        if "error" in header or len(body) != header["bytes"]:
            self.close()
            raise EmbedderError(header.get("error", "its worker stopped"))
        return body

    def close(self) -> None:
        self._closed = True
        if self._worker is None:
            return
        self._worker.kill()
        self._worker.wait()
        for pipe in (self._worker.stdin, self._worker.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
