"""The trained clause model, run on ONNX Runtime. Its weights ship in the package."""

import hashlib
import logging
import math
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vault.model.record import Kind
from vault.onnx_session import open_session
from vault.triage.labels import CLASSES, FLAGS, LASTING

FOLDER = Path(__file__).with_name("weights")
WEIGHTS, VOCABULARY, CHECKSUM = "clauses.onnx", "vocab.txt", "sha256.txt"
MAX_TOKENS = 64


@dataclass(frozen=True, slots=True)
class Scores:
    """Probabilities for one piece of text. The defaults say that it holds nothing."""

    kind: Kind = "fact"
    lasts: float = 0.0
    vague: float = 0.0
    ends: float = 0.0
    finishes: float = 0.0
    about_person: float = 0.0
    changes: float = 0.0
    sensitive: float = 0.0
    foreign: float = 0.0
    unreadable: float = 0.0

    @property
    def matters(self) -> float:
        return self.lasts + self.vague + self.ends + self.finishes


def checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in (WEIGHTS, VOCABULARY):
        with open(folder / name, "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def open_tokenizer(folder: Path) -> Any:
    from tokenizers import BertWordPieceTokenizer

    tokenizer = BertWordPieceTokenizer(str(folder / VOCABULARY))
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


class ClauseModel:
    """Loads on first use. If its files are damaged it scores nothing, and `problem` says why."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self.problem: str | None = None
        self._folder = folder
        self._loading = threading.Lock()
        self._session: Any = None

    def load(self) -> bool:
        with self._loading:
            if self._session is None and self.problem is None:
                try:
                    self._open()
                except Exception as error:  # Neither library has an exception type of its own.
                    self.problem = str(error)[:200]
                    logging.getLogger(__name__).warning("no triage model: %s", type(error).__name__)
        return self.problem is None

    def load_soon(self) -> None:
        """After a moment, since loading holds the interpreter's lock and a reply is on its way."""
        if self._session is None and self.problem is None:
            threading.Timer(0.1, self.load).start()

    def reads_whole(self, text: str) -> bool:
        is_short = len(text) <= MAX_TOKENS * 12 and self.load()
        return is_short and len(self._tokenizer.encode(text).ids) < MAX_TOKENS

    def score(self, text: str) -> Scores:
        # One text at a time: int8 activations are scaled over a whole batch, so a score would
        # depend on the texts beside it.
        if not self.load():
            return Scores()
        ids = self._tokenizer.encode(text[: MAX_TOKENS * 12]).ids
        logits = self._session.run(None, {"ids": [ids]})[0][0].tolist()
        weights = [math.exp(logit) for logit in logits[: len(CLASSES)]]
        total = sum(weights)
        share = {name: weight / total for name, weight in zip(CLASSES, weights, strict=True)}
        flag = {
            name: 1 / (1 + math.exp(-logit))
            for name, logit in zip(FLAGS, logits[len(CLASSES) :], strict=True)
        }
        return Scores(
            kind=LASTING[max(LASTING, key=share.__getitem__)],
            lasts=sum(share[name] for name in LASTING),
            vague=share["vague"],
            ends=share["end"],
            finishes=share["done"],
            about_person=flag["g"],
            changes=flag["c"],
            sensitive=flag["s"],
            foreign=flag["f"],
            unreadable=flag["u"],
        )

    def _open(self) -> None:
        # A flipped bit would load, and give nonsense in silence.
        if checksum(self._folder) != (self._folder / CHECKSUM).read_text("ascii").strip():
            raise ValueError(f"the files in {self._folder} do not match their checksum")
        self._tokenizer = open_tokenizer(self._folder)
        self._session = open_session(self._folder / WEIGHTS)


MODEL = ClauseModel()
"""The weights never change while a process runs, so all its threads share one copy."""
