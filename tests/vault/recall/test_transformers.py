"""The sentence-transformers back end, with real models in a real worker process."""

import json
import shutil
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from tests.vault.recall.harness import require_model
from vault.recall import indexer, models
from vault.recall.embedding.onnx import OnnxEmbedder
from vault.recall.embedding.transformers import TransformersEmbedder
from vault.recall.embedding.worker import prefixes

pytestmark = pytest.mark.slow

E5 = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
NOTES = ["Our puppy sleeps under the desk", *(f"Crate {i} is sealed" for i in range(49))]


def workers():
    children = psutil.Process().children()
    return [child for child in children if any("worker.py" in part for part in child.cmdline())]


def narrower_copy(folder):
    """The same network with a last layer that projects to 64 dimensions, as a model's folder."""
    shutil.copytree(models.locate(require_model(ORIGINAL)).folder, folder)
    from safetensors.numpy import save_file  # Comes with the extra.

    (folder / "2_Dense").mkdir()
    weight = np.random.default_rng(0).standard_normal((64, 384), np.float32) / 20
    save_file({"linear.weight": weight}, folder / "2_Dense" / "model.safetensors")
    layer = {"in_features": 384, "out_features": 64, "bias": False}
    (folder / "2_Dense" / "config.json").write_text(json.dumps(layer))
    modules = json.loads((folder / "modules.json").read_text())[:2]
    dense = {"idx": 2, "name": "2", "path": "2_Dense", "type": "sentence_transformers.models.Dense"}
    (folder / "modules.json").write_text(json.dumps([*modules, dense]))
    return str(folder)


def test_changing_the_model_is_reported_and_never_mixes_vectors(with_model, tmp_path):
    vault = with_model
    same_size, other_size = require_model(E5), narrower_copy(tmp_path / "narrow")
    vault.add_many(NOTES)
    vault.settle()
    for name, dimension in ((same_size, 384), (other_size, 64)):
        stale = vault.index.embed("A kettle")
        with vault.db.writer_lock:  # No new vector can be stored meanwhile.
            vault.index.use_model(name)
            status = vault.index.status()
            assert (status["model"], status["pending"]) == (name, len(vault.records))
            assert "model changed" in status["notice"]
            vault.add_many([f"Written while changing to {dimension}"])
            assert vault.find(str(dimension))[0] == f"Written while changing to {dimension}"
            assert {hit.similarity for hit in vault.search("crate")} == {None}
        vault.settle()
        assert vault.index.status()["notice"] is None
        assert vault.find("Where does the dog nap?")[0] == NOTES[0]
        assert vault.alike("Ferry", stale) == []
        assert vault.search("quarterly tax return")[0].similarity < 0.35
        with vault.db.read() as connection:
            query = "SELECT DISTINCT model, length(vectors) / 2 FROM recall_vectors"
            [(identity, size)] = connection.execute(query)
        assert (identity.rpartition("@")[0], size) == (name, dimension)
        assert len(workers()) == 1
    assert "torch" not in sys.modules
    vault.restart(models.DEFAULT_MODEL)
    assert workers() == []


def test_a_question_in_one_language_finds_a_memory_in_another(without_model, monkeypatch):
    vault = without_model
    vault.restart(require_model(MULTILINGUAL))
    key, cat = "Der Ersatzschlüssel liegt in der blauen Schublade", "我的猫对鱼过敏"
    vault.add_many([key, cat, "La réunion commence à neuf heures", *NOTES[:5]])
    vault.settle()
    assert vault.find("Where is the spare key?")[0] == key
    assert vault.find("¿A qué es alérgico mi gato?")[0] == cat

    # A worker that dies costs the vectors for a while, and nothing else.
    workers()[0].kill()
    assert vault.find("Schublade") == [key]
    assert "worker stopped" in vault.index.status()["notice"]
    monkeypatch.setattr(indexer, "_RETRY_SECONDS", 0)
    vault.add("Tea is in the left tin")
    vault.settle()
    assert vault.find("Where is the spare key?")[0] == key


def test_the_default_agrees_with_the_model_that_it_was_made_from():
    texts = [*NOTES[:3], "Release notes use British spelling", "Rig-07 didn't build C++"]
    quantised = OnnxEmbedder(models.locate(require_model(models.DEFAULT_MODEL)))
    quantised.load()
    with closing(TransformersEmbedder(models.locate(require_model(ORIGINAL)))) as original:
        original.load()
        assert (quantised.encode(texts) * original.encode(texts)).sum(axis=1).min() > 0.98


@pytest.mark.parametrize(
    ("name", "declared", "expected"),
    [
        (E5, {"query": "", "document": ""}, ("query: ", "passage: ")),
        ("/models/multilingual-e5-large", {}, ("query: ", "passage: ")),
        (E5, {"query": "ask: ", "passage": "tell: "}, ("ask: ", "tell: ")),
        (ORIGINAL, {}, ("", "")),
    ],
)
def test_prefixes(name, declared, expected):
    assert prefixes(name, declared) == expected
