import shutil
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.programs import missing
from tests.vault.recall.harness import require_model
from vault.model.errors import VaultError
from vault.recall import models
from vault.recall.models import DEFAULT_MODEL


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Empties the cache, and returns a function that copies the default model into it."""
    source = models.locate(require_model(DEFAULT_MODEL)).folder
    target = tmp_path / "hub" / source.relative_to(models.cache_folder())
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    return lambda: shutil.copytree(source, target)


def test_with_no_model_keywords_work_and_a_later_download_is_picked_up(install, without_model):
    vault = without_model
    vault.restart(DEFAULT_MODEL)
    vault.add("Tea is in the left tin")
    assert vault.find("tea") == ["Tea is in the left tin"]
    status = vault.index.status()
    assert (status["model"], status["pending"]) == (None, 1)
    assert "memvault model fetch" in status["notice"]
    install()
    vault.settle()
    assert vault.find("hot drink") == ["Tea is in the left tin"]


@pytest.mark.parametrize("damage", [lambda b: b[:1000], lambda b: b[:-1] + b"?", lambda b: b""])
def test_a_damaged_model_counts_as_missing(install, without_model, damage):
    weights = install() / models.DEFAULT_WEIGHTS
    assert models.is_on_disk(DEFAULT_MODEL)
    weights.write_bytes(damage(weights.read_bytes()))
    assert not models.is_on_disk(DEFAULT_MODEL)
    without_model.restart(DEFAULT_MODEL)
    without_model.add("Tea is in the left tin")
    assert without_model.find("tea")
    assert without_model.index.status()["model"] is None


def test_fetch_replaces_a_damaged_file_and_reports_progress(install):
    (install() / models.DEFAULT_TOKENIZER).write_text("{")
    reports = []
    try:
        models.fetch(DEFAULT_MODEL, lambda done, total: reports.append((done, total)))
    except VaultError as error:
        assert error.code == "unavailable", error
        missing(str(error))
    assert models.is_on_disk(DEFAULT_MODEL)
    assert reports == sorted(reports)
    assert reports[-1][0] == reports[-1][1] > 20_000_000


def test_with_no_network_fetch_fails_quickly_and_says_what_to_do(tmp_path):
    script = (
        "from vault.recall import models\n"
        "try: models.fetch(models.DEFAULT_MODEL)\n"
        "except Exception as error: print(error.code, error)"
    )
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        env = {"HF_HOME": tmp_path, "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}"}
        begun = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-c", script], env=env, capture_output=True, text=True
        )
    assert time.monotonic() - begun < 20
    assert done.stdout.startswith("unavailable")
    assert "memvault model fetch" in done.stdout
    assert done.stderr == ""


def test_a_stale_token_does_not_stop_the_download(tmp_path):
    source = models.locate(require_model(DEFAULT_MODEL)).folder

    class Hub(BaseHTTPRequestHandler):
        """Like the real one, it refuses a bad token even for a public model."""

        def do_GET(self):
            content = (source / self.path.partition(f"{models.DEFAULT_REVISION}/")[2]).read_bytes()
            self.send_response(401 if "Authorization" in self.headers else 200)
            self.send_header("X-Repo-Commit", models.DEFAULT_REVISION)
            self.send_header("ETag", f'"{len(content)}"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        script = "from vault.recall import models; models.fetch(models.DEFAULT_MODEL)"
        env = {"HF_HOME": tmp_path, "HF_ENDPOINT": endpoint, "HF_TOKEN": "revoked"}
        done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True)
        hub.shutdown()
    assert models.locate(DEFAULT_MODEL, tmp_path / "hub"), done.stderr


def test_a_model_is_whole_only_with_all_its_weights(tmp_path):
    table = b'{"w": {"data_offsets": [0, 4]}}'
    weights = len(table).to_bytes(8, "little") + table + b"1234"
    (tmp_path / "2_Dense").mkdir()
    for name, content in (
        ("config.json", b"{}"),
        ("2_Dense/config.json", b"{}"),
        ("2_Dense/model.safetensors", weights),
        ("model-00001-of-00002.safetensors", weights),
        ("model-00002-of-00002.safetensors", weights[:-1]),
        ("model-00002-of-00002.safetensors", weights),
    ):
        assert not models.is_on_disk(str(tmp_path))
        (tmp_path / name).write_bytes(content)
    assert models.is_on_disk(str(tmp_path))


def test_names(tmp_path):
    assert models.full_name("default") == DEFAULT_MODEL
    assert models.full_name("all-mpnet-base-v2") == "sentence-transformers/all-mpnet-base-v2"
    assert models.full_name(str(tmp_path)) == str(tmp_path)
    for bad in ("", "../x", "a/b/c", "/no/such/folder", "a b", "x\0"):
        with pytest.raises(VaultError, match="neither a folder"):
            models.full_name(bad)
    with pytest.raises(VaultError, match="not a whole"):
        models.fetch(str(tmp_path))


def test_asking_about_models_loads_no_numerical_library():
    script = "import sys, vault.recall.models; print({'numpy', 'huggingface_hub'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_with_no_onnx_runtime_keywords_work_and_the_notice_names_it(without_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    without_model.restart(DEFAULT_MODEL)
    without_model.add("Tea is in the left tin")
    assert without_model.find("tea") == ["Tea is in the left tin"]
    assert "needs onnxruntime" in without_model.index.status()["notice"]
