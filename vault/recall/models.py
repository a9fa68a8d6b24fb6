"""Embedding models on disk. They live in the standard Hugging Face cache, outside any vault.

Commands import this module, so it loads no numerical library.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from vault.model.errors import VaultError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
"""all-MiniLM-L6-v2 as int8 ONNX. Every other model runs on sentence-transformers."""
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DEFAULT_WEIGHTS = "onnx/model_quantized.onnx"
DEFAULT_TOKENIZER = "tokenizer.json"
DEFAULT_FILES = {
    DEFAULT_TOKENIZER: (
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
    DEFAULT_WEIGHTS: (
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
}
"""Each file's size and SHA-256."""

EXTRA_ADVICE = "Install memvault again with its extra, as in `pip install '.[transformers]'`."
_RUNTIME_ADVICE = (
    "Without it, little is saved from conversations unless an agent saves it. It has no build for "
    "Python 3.14 on an Intel Mac: there, install memvault with Python 3.13."
)

Progress = Callable[[int, int], None]

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_CACHE_VARIABLES = ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME")
_SHARD = re.compile(r"-\d+-of-(\d+)\.")
_WEIGHT_SUFFIXES = (".safetensors", ".bin")


@dataclass(frozen=True, slots=True)
class LocalModel:
    name: str
    folder: Path
    identity: str
    """Stored with each vector. It changes with the weights, even if the name stays."""


def cache_folder() -> Path:
    """Where `huggingface_hub` would look now. The library reads these only when imported."""
    env = os.environ
    home = env.get("HF_HOME") or Path(env.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    hub = env.get("HF_HUB_CACHE") or env.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    return Path(os.path.expandvars(hub)).expanduser()


def cache_is_configured() -> bool:
    return any(os.environ.get(variable) for variable in _CACHE_VARIABLES)


def full_name(name: str) -> str:
    """What the owner typed, as an absolute folder or as the hub's `publisher/model`."""
    if name == "default":
        return DEFAULT_MODEL
    if name and os.path.isdir(folder := os.path.expanduser(name)):
        return os.path.abspath(folder)
    hub_name = name if "/" in name else f"sentence-transformers/{name}"
    if not _HUB_NAME.fullmatch(hub_name) or len(hub_name) > 200:
        raise VaultError(
            "invalid",
            f"{name[:200]!r} is neither a folder nor a model's name on the hub. "
            "Give a name such as intfloat/e5-small-v2, a model's folder, or `default`.",
        )
    return hub_name


def obstacle(name: str) -> str | None:
    """Why the model cannot run in this installation."""
    if name == DEFAULT_MODEL:
        library, advice = "onnxruntime", _RUNTIME_ADVICE
    else:
        library, advice = "sentence-transformers", EXTRA_ADVICE
    return None if find_spec(library.replace("-", "_")) else f"{name} needs {library}. {advice}"


def can_run(name: str) -> bool:
    return obstacle(name) is None


def require_runnable(name: str) -> None:
    if cause := obstacle(name):
        raise VaultError("unavailable", cause)


def is_on_disk(name: str) -> bool:
    return locate(name) is not None


def locate(name: str, cache: Path | None = None) -> LocalModel | None:
    """The model, if all of it is on disk."""
    try:
        if os.path.isabs(name):
            return _inspect(name, Path(name))
        repository = (cache or cache_folder()) / f"models--{name.replace('/', '--')}"
        if name == DEFAULT_MODEL:
            folder = repository / "snapshots" / DEFAULT_REVISION
            if all(is_intact(folder, file) for file in DEFAULT_FILES):
                return LocalModel(name, folder, f"{name}@{DEFAULT_REVISION[:8]}")
            return None
        revision = (repository / "refs" / "main").read_text().strip()
        return _inspect(name, repository / "snapshots" / revision, revision)
    except (OSError, ValueError):
        return None


def is_intact(folder: Path, file: str) -> bool:
    """Whether one of the default model's files is there, byte for byte."""
    size, digest = DEFAULT_FILES[file]
    try:
        stat = (folder / file).stat()
        return stat.st_size == size and _sha256(folder / file, stat.st_ctime_ns) == digest
    except OSError:
        return False


def fetch(name: str, progress: Progress | None = None) -> None:
    """Download the model, or what is missing or damaged of it. The daemon never calls this."""
    from vault.recall.download import download

    if is_on_disk(name):
        return
    if not os.path.isabs(name):
        download(name, progress or (lambda done, total: None))
    if not is_on_disk(name):
        raise VaultError(
            "invalid",
            f"{name} is not a whole sentence-transformers model: its configuration, tokenizer or "
            "weights are missing or damaged. Choose another with `memvault model use NAME`.",
        )


@lru_cache(maxsize=16)
def _sha256(path: Path, changed_at: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _inspect(name: str, folder: Path, revision: str | None = None) -> LocalModel | None:
    files = sorted([*folder.glob("*"), *folder.glob("[0-9]_*/*")])
    weights = [file for file in files if file.suffix in _WEIGHT_SUFFIXES]
    configured = any(file.name in ("config.json", "modules.json") for file in files)
    if not (configured and weights and all(map(_is_whole, weights))):
        return None
    # A download fetches the small files first, and they tell which weights must follow.
    layers = [folder, *folder.glob("[0-9]_Dense")]
    needing = {layer for layer in layers if (layer / "config.json").exists()}
    shards = [_SHARD.search(file.name) for file in weights]
    if needing - {file.parent for file in weights} or any(
        shard and int(shard[1]) > len(list(filter(None, shards))) for shard in shards
    ):
        return None
    if revision is None:
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in weights]
        revision = hashlib.sha256(repr(stamps).encode()).hexdigest()
    return LocalModel(name, folder, f"{name}@{revision[:8]}")


def _is_whole(weights: Path) -> bool:
    """A safetensors file begins with a table that says how long it should be."""
    size = weights.stat().st_size
    if weights.suffix != ".safetensors":
        return size > 0
    with weights.open("rb") as file:
        table_size = int.from_bytes(file.read(8), "little")
        if table_size > size:
            return False
        table = json.loads(file.read(table_size))
    try:
        ends = [entry["data_offsets"][1] for key, entry in table.items() if key != "__metadata__"]
        return bool(size == 8 + table_size + max(ends))
    except (AttributeError, LookupError, TypeError):
        return False
