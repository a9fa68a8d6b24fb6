"""Fine-tune all-MiniLM-L6-v2 on the training text, and write it as int8 ONNX.

pip install -e '.[train]' && python -m vault.triage.training
"""

import argparse
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from onnxruntime.quantization import quantize_dynamic
from transformers import BertModel

from vault.triage import model
from vault.triage.labels import CLASSES, FLAGS, LASTING
from vault.triage.training.examples import Example, read_examples, vary

BASE = "sentence-transformers/all-MiniLM-L6-v2"
BASE_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
BATCH = 48
LEARNING_RATE = 1.2e-4
LABEL_SMOOTHING = 0.03


class Classifier(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, base: Path) -> None:
        super().__init__()
        self.encoder = BertModel.from_pretrained(
            base,
            add_pooling_layer=False,
            attn_implementation="eager",
            attention_probs_dropout_prob=0,
        )
        # Frozen, so that words which the training text lacks stay near the ones that it has.
        self.encoder.embeddings.requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(CLASSES) + len(FLAGS))

    def forward(self, ids: Any) -> Any:
        """A batch holds texts of one length, so there is no padding to mask."""
        states = self.encoder.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids))
        return self.head(self.encoder.encoder(states)[0].mean(dim=1))


def batches(examples: list[Example], tokenizer: Any, rng: random.Random) -> list[list[Any]]:
    """Each step has three groups, each of texts of one length."""
    by_length: dict[int, list[tuple[list[int], Example]]] = {}
    for example in rng.sample(examples, len(examples)):
        ids = tokenizer.encode(example.text).ids
        by_length.setdefault(len(ids), []).append((ids, example))
    size = BATCH // 3
    groups = [
        rows[at : at + size] for rows in by_length.values() for at in range(0, len(rows), size)
    ]
    rng.shuffle(groups)
    return [groups[at : at + 3] for at in range(0, len(groups), 3)]


def loss_of(classifier: Classifier, group: list[tuple[list[int], Example]]) -> Any:
    logits = classifier(torch.tensor([ids for ids, _ in group]))
    classes = torch.tensor([CLASSES.index(example.label) for _, example in group])
    flags = torch.tensor([[float(flag in example.flags) for flag in FLAGS] for _, example in group])
    by_class, by_flag = logits[:, : len(CLASSES)], logits[:, len(CLASSES) :]
    functional = torch.nn.functional
    # Whether a clause lasts matters more than its kind, so that question has a loss of its own.
    odds = by_class[:, : len(LASTING)].logsumexp(1) - by_class[:, len(LASTING) :].logsumexp(1)
    lasts = (classes < len(LASTING)).float() * (1 - 2 * LABEL_SMOOTHING) + LABEL_SMOOTHING
    # Flags are rare, and missing a sensitive clause costs more than a false alarm.
    flag_losses = functional.binary_cross_entropy_with_logits(
        by_flag, flags, reduction="none", pos_weight=torch.tensor(2.0)
    )
    losses = functional.cross_entropy(by_class, classes, reduction="none")
    losses = losses + functional.binary_cross_entropy_with_logits(odds, lasts, reduction="none")
    weights = torch.tensor([example.weight for _, example in group])
    return (losses @ weights + flag_losses.sum()) / BATCH


def train(classifier: Classifier, steps: list[list[Any]]) -> None:
    encoder = [weights for weights in classifier.encoder.parameters() if weights.requires_grad]
    parts = [{"params": encoder}, {"params": classifier.head.parameters()}]
    optimizer = torch.optim.AdamW(parts, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        [LEARNING_RATE, 20 * LEARNING_RATE],
        total_steps=len(steps),
        pct_start=0.08,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    classifier.train()
    for number, step in enumerate(steps):
        loss = torch.stack([loss_of(classifier, group) for group in step]).sum()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(classifier.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if number % 100 == 0:
            print(f"step {number} of {len(steps)}: loss {loss.item():.2f}")
    classifier.eval()


def export(classifier: Classifier, base: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        full_size = Path(scratch, "float.onnx")
        torch.onnx.export(
            classifier,
            (torch.ones((1, 8), dtype=torch.int64),),
            full_size,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        # Seven-bit weights, because eight overflow on processors without VNNI.
        quantize_dynamic(full_size, folder / model.WEIGHTS, per_channel=True, reduce_range=True)
    shutil.copyfile(base / model.VOCABULARY, folder / model.VOCABULARY)
    (folder / model.CHECKSUM).write_text(model.checksum(folder) + "\n", "ascii")


def report(folder: Path, held_out: list[Example]) -> None:
    """On written text, which flatters it. `tests.bench.triage` measures real talk."""
    trained = model.ClauseModel(folder)
    scored = [(example, trained.score(example.text)) for example in held_out]
    questions = {
        f"lasts, {source}": [(e.label in LASTING, s.lasts) for e, s in scored if e.source == source]
        for source in sorted({example.source for example in held_out})
    }
    questions["sensitive"] = [("s" in e.flags, s.sensitive) for e, s in scored]
    questions["changes"] = [("c" in e.flags, s.changes) for e, s in scored]
    for name, answers in questions.items():
        found = [score > 0.5 for is_so, score in answers if is_so]
        alarms = [score > 0.5 for is_so, score in answers if not is_so]
        print(f"{name}: {sum(found)} of {len(found)} found, {sum(alarms)} of {len(alarms)} false")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--out", type=Path, default=model.FOLDER)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)  # The order of sums, and so the weights, depend on the thread count.
    rng = random.Random(options.seed)
    files = ["config.json", "model.safetensors", model.VOCABULARY]
    base = Path(snapshot_download(BASE, revision=BASE_REVISION, allow_patterns=files))
    examples = read_examples()
    learned = [example for example in examples if not example.is_held_out]
    tokenizer = model.open_tokenizer(base)
    classifier = Classifier(base)
    epochs = [batches(vary(learned, rng), tokenizer, rng) for _ in range(options.epochs)]
    train(classifier, [step for epoch in epochs for step in epoch])
    export(classifier, base, options.out)
    report(options.out, [example for example in examples if example.is_held_out])


if __name__ == "__main__":
    main()
