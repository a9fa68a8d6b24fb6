"""The store. Each of its namespaces is one of the vault's, and each item a document."""

import json
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
    validate_op_namespace,
)

from memvault.client import Client
from memvault.documents import Change, Documents, delete, json_text, put, to_completion, value_of
from memvault.limits import SEARCH_TEXT_CHARS
from memvault.types import StoredDocument

_STORE = "langgraph-store"
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class MemvaultStore(BaseStore):
    """`search` with a query ranks by meaning, with the vault's own model.

    `fields` are the paths to index when a `put` names none. By default it is the whole value.
    """

    def __init__(self, client: Client, *, fields: Sequence[str] | None = None) -> None:
        self._documents = Documents(client)
        self._fields = fields
        self._serde = JsonPlusSerializer()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """The reads come first, as in `InMemoryStore`. The puts are then stored together."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [self._answer(op) for op in ops]
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        self._documents.write([self._change(op) for op in puts.values()])
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await to_completion(self.batch, ops)

    def _answer(self, op: Op) -> Result:
        match op:
            case GetOp():
                found = self._documents.read((_STORE, *op.namespace), key=op.key)["items"]
                return Item(**self._item(found[0])) if found else None
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)
            case PutOp():
                return None
        raise ValueError(f"Unknown operation type: {type(op)}")

    def _search(self, op: SearchOp) -> list[SearchItem]:
        # The daemon cannot read values, so with a filter it is we who count off the offset.
        skipped_there, skipped_here = (0, op.offset) if op.filter else (op.offset, 0)
        end = skipped_here + op.limit
        found = self._documents.search((_STORE, *op.namespace_prefix), op.query, skipped_there, end)
        items = (SearchItem(**self._item(document), score=document["score"]) for document in found)
        wanted = (op.filter or {}).items()
        matching = (
            item
            for item in items
            if all(_matches(item.value.get(name), condition) for name, condition in wanted)
        )
        return list(islice(matching, skipped_here, end))

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        stored = (tuple(labels[1:]) for labels in self._documents.namespaces([_STORE]))
        matching = {
            namespace[: op.max_depth]
            for namespace in stored
            if all(_fits(namespace, condition) for condition in op.match_conditions or ())
        }
        return sorted(matching)[op.offset : op.offset + op.limit]

    def _change(self, op: PutOp) -> Change:
        namespace = (_STORE, *op.namespace)
        if op.value is None:
            return delete(namespace, op.key)
        if op.ttl is not None:
            raise NotImplementedError("MemvaultStore does not support TTL. Set ttl=None.")
        value = dict(op.value)
        fields = self._fields if op.index is None else op.index
        if fields is None:
            texts = list(_leaves(value))
        else:
            texts = [text for path in fields or () for text in get_text_at_path(value, path)]
        text = "\n".join(texts)[:SEARCH_TEXT_CHARS].replace("\0", " ")
        format, content = self._dumped(value)
        searchable = text.encode(errors="replace").decode()
        return put(namespace, op.key, content, format, search_text=searchable)

    def _dumped(self, value: dict[str, Any]) -> tuple[str, bytes]:
        """JSON, which the owner can read, unless it would change the value."""
        with suppress(TypeError, ValueError):
            if json.loads(text := json_text(value)) == value:
                return "json", text.encode()
        return self._serde.dumps_typed(value)

    def _item(self, document: StoredDocument) -> dict[str, Any]:
        format, content = document["format"], value_of(document)
        is_json = format == "json"
        return {
            "namespace": tuple(document["namespace"][1:]),
            "key": document["key"],
            "value": json.loads(content) if is_json else self._serde.loads_typed((format, content)),
            "created_at": datetime.fromisoformat(document["created_at"]),
            "updated_at": datetime.fromisoformat(document["updated_at"]),
        }


def _leaves(value: object, name: object = None) -> Iterator[str]:
    """A value as lines of `name: text`, which embed better than JSON's punctuation does."""
    if isinstance(value, Mapping):
        for inner_name, inner in value.items():
            yield from _leaves(inner, inner_name)
    elif isinstance(value, list | tuple | set):
        for inner in value:
            yield from _leaves(inner, name)
    elif value is not None and not isinstance(value, bytes):
        yield f"{name}: {value}"


def _matches(value: Any, condition: Any) -> bool:
    if isinstance(condition, dict):
        if any(name.startswith("$") for name in condition):
            return all(_compare(value, name, operand) for name, operand in condition.items())
        return isinstance(value, dict) and all(
            _matches(value.get(name), inner) for name, inner in condition.items()
        )
    if isinstance(condition, list | tuple):
        is_as_long = isinstance(value, list | tuple) and len(value) == len(condition)
        return is_as_long and all(map(_matches, value, condition))
    return bool(value == condition)


def _compare(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"Unsupported operator: {name}")
    try:
        return bool(_ORDERINGS[name](float(value), float(operand)))
    except (TypeError, ValueError):
        # Texts such as dates compare as texts. An item that lacks the field does not match.
        both_text = isinstance(value, str) and isinstance(operand, str)
        return both_text and bool(_ORDERINGS[name](value, operand))


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    if condition.match_type not in ("prefix", "suffix"):
        raise ValueError(f"Unsupported match type: {condition.match_type}")
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(
        wanted in ("*", label) for label, wanted in pairs
    )
