"""The default model, run inside the daemon."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from vault.onnx_session import open_session
from vault.recall.embedding.embedder import EmbedderError, Vectors
from vault.recall.models import DEFAULT_TOKENIZER, DEFAULT_WEIGHTS, LocalModel

_MAX_TOKENS = 256
_ENOUGH_KNOWN = 0.8


class OnnxEmbedder:
    batch_size = 32

    def __init__(self, model: LocalModel) -> None:
        self.identity = model.identity
        self._folder = model.folder

    def load(self) -> None:
        try:
            from tokenizers import Tokenizer

            self._tokenizer = Tokenizer.from_file(str(self._folder / DEFAULT_TOKENIZER))
            self._session = open_session(self._folder / DEFAULT_WEIGHTS)
        except Exception as error:  # Neither library has an exception type of its own to catch.
            raise EmbedderError(str(error)[:200]) from error
        self._unknown = self._tokenizer.token_to_id("[UNK]")
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def encode(self, texts: Sequence[str], *, as_query: bool = False, threads: int = 1) -> Vectors:
        # One at a time: int8 activations are scaled over the whole batch, so a text's vector would
        # depend on the texts beside it.
        if threads == 1:
            return np.stack([self._encode(text) for text in texts])
        with ThreadPoolExecutor(threads) as pool:
            return np.stack(list(pool.map(self._encode, texts)))

    def _encode(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        pooled: Vectors = self._session.run(None, inputs)[0][0].sum(axis=0)
        # All the texts that the model cannot read look alike to it. A shorter vector makes them
        # resemble nothing, and leaves them to the keywords.
        known = np.count_nonzero(ids[0, 1:-1] != self._unknown) / max(1, ids.size - 2)
        return pooled * np.float32(min(1, known / _ENOUGH_KNOWN) / np.linalg.norm(pooled))

    def close(self) -> None:
        """The session is freed with the last reference to it; a search may still hold one."""
