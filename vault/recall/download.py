"""Fetching a model from the Hugging Face hub: the product's only use of the network."""

import io
import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path, PurePosixPath
from threading import Thread
from typing import Any

from vault.model.errors import VaultError
from vault.recall import models

_PATIENCE = 10
"""Seconds to wait for the hub's first answer."""
_REFUSALS = (401, 403, 404)
_SMALL_FILES = (".json", ".txt", ".model")


def download(name: str, progress: models.Progress) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub.errors import HfHubHTTPError

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        try:
            # A public model needs no token, and the hub refuses a stale one even for those.
            _download(name, progress, token=False)
        except HfHubHTTPError as error:
            if name == models.DEFAULT_MODEL or error.response.status_code not in _REFUSALS:
                raise
            _download(name, progress, token=None)  # The owner's own, if they have one.
    except VaultError:
        raise
    except Exception as error:  # The hub's client lets its transport's many errors through.
        status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
        if status in _REFUSALS:
            raise VaultError(
                "not_found",
                f"The hub has no model {name} that you may download (HTTP {status}). "
                "Check the name, and your Hugging Face token if the model is private, or give the "
                "folder of a model.",
            ) from None
        cause = (str(error).splitlines() or [type(error).__name__])[0][:160].rstrip(".")
        raise VaultError(
            "unavailable",
            f"Could not download the model {name}: {cause}. "
            "Check the network and the free disk space, then run `memvault model fetch`.",
        ) from None


def _download(name: str, progress: models.Progress, token: bool | None) -> None:
    from huggingface_hub import hf_hub_download

    cache = models.cache_folder()
    is_default = name == models.DEFAULT_MODEL
    revision = models.DEFAULT_REVISION if is_default else "main"
    sizes = _within_patience(lambda: _default_sizes() if is_default else _sizes(name, token))
    total, done = sum(sizes.values()), 0
    progress(done, total)
    for file, size in sizes.items():

        def report(received: int, before: int = done, size: int = size) -> None:
            progress(before + min(received, size), total)

        options: dict[str, Any] = {
            "revision": revision,
            "cache_dir": cache,
            "token": token,
            "tqdm_class": _reporting_bar(report),
        }
        path = Path(hf_hub_download(name, file, **options))
        if is_default:
            damaged = not models.is_intact(path.parents[file.count("/")], file)
        else:
            damaged = size not in (0, path.stat().st_size)
        if damaged:
            path.unlink()  # Older versions of the hub's client leave a file that is in the way.
            hf_hub_download(name, file, force_download=True, **options)
        done += size
        progress(done, total)


def _default_sizes() -> dict[str, int]:
    """The sizes are known. Asking anyway fails fast, where a download would retry for long."""
    _size(models.DEFAULT_MODEL, models.DEFAULT_WEIGHTS, models.DEFAULT_REVISION, token=False)
    return {file: size for file, (size, _) in models.DEFAULT_FILES.items()}


def _sizes(name: str, token: bool | None) -> dict[str, int]:
    """The files that sentence-transformers reads, with the weights last and in one format."""
    from huggingface_hub import model_info

    listed = model_info(name, timeout=_PATIENCE, token=token).siblings or []
    paths = [PurePosixPath(entry.rfilename) for entry in listed]
    paths = [path for path in paths if len(path.parts) == 1 or path.parts[0][0].isdigit()]
    safe = {path.parent for path in paths if path.suffix == ".safetensors"}
    weights = [
        path for path in paths if path.suffix == (".safetensors" if path.parent in safe else ".bin")
    ]
    if not weights:
        raise VaultError(
            "invalid", f"{name} has no weights that sentence-transformers reads. Choose another."
        )
    small = {str(path): 0 for path in paths if path.suffix in _SMALL_FILES}
    return small | {str(path): _size(name, str(path), "main", token) for path in weights}


def _size(name: str, file: str, revision: str, token: bool | None) -> int:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(name, file, revision=revision)
    return get_hf_file_metadata(url, timeout=_PATIENCE, token=token).size or 0


def _within_patience(ask: Callable[[], dict[str, int]]) -> dict[str, int]:
    """A socket's timeout covers neither a name lookup that hangs nor the client's retries."""
    answer: Future[dict[str, int]] = Future()

    def run() -> None:
        try:
            answer.set_result(ask())
        except Exception as error:
            answer.set_exception(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    thread.join(_PATIENCE)
    if not answer.done():
        raise TimeoutError(f"the hub did not answer within {_PATIENCE} seconds")
    return answer.result()


def _reporting_bar(report: Callable[[int], None]) -> type:
    from huggingface_hub.utils.tqdm import tqdm

    class ReportingBar(tqdm):
        """Draws nothing: the caller shows one bar for all the files."""

        def __init__(self, *args: Any, **options: Any) -> None:
            self.received = options.get("initial", 0)
            super().__init__(*args, **options | {"file": io.StringIO()})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.received += n or 0
            report(int(self.received))

    return ReportingBar
