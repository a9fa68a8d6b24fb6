"""The process that runs a sentence-transformers model: `worker.py FOLDER NAME`.

See `transformers.py` for the other end of the pipe.
"""

import json
import os
import re
import sys
from typing import BinaryIO

# Families that were trained with prefixes, but whose files do not declare them.
_KNOWN_PREFIXES = (
    (r"(^|[/_-])e5-(small|base|large)(?!-instruct)", "query: ", "passage: "),
    (r"nomic-embed-text", "search_query: ", "search_document: "),
    (
        r"bge-(small|base|large)-en|mxbai-embed-large",
        "Represent this sentence for searching relevant passages: ",
        "",
    ),
)


def prefixes(name: str, declared: dict[str, str]) -> tuple[str, str]:
    """What goes before a query, and before a passage."""
    query = declared.get("query") or ""
    passage = declared.get("document") or declared.get("passage") or declared.get("corpus") or ""
    if not (query or passage):
        for pattern, known_query, known_passage in _KNOWN_PREFIXES:
            if re.search(pattern, name, re.IGNORECASE):
                return known_query, known_passage
    return query, passage


def _reply(pipe: BinaryIO, body: bytes = b"", **header: str) -> None:
    pipe.write(json.dumps({"bytes": len(body), **header}).encode() + b"\n" + body)
    pipe.flush()


def main(folder: str, name: str) -> None:
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not land in the pipe.
    try:
        import torch
        from sentence_transformers import SentenceTransformer

        torch.set_num_threads(1)
        model = SentenceTransformer(folder, device="cpu", local_files_only=True)
        model.encode(["ready"], show_progress_bar=False)
    except Exception as error:
        _reply(pipe, error=f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}")
        return
    query_prefix, passage_prefix = prefixes(name, model.prompts)
    _reply(pipe)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        torch.set_num_threads(request["threads"])
        vectors = model.encode(
            request["texts"],
            prompt=query_prefix if request["query"] else passage_prefix,
            normalize_embeddings=True,
            show_progress_bar=False,
        )
        _reply(pipe, vectors.astype("float32").tobytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
