"""The checkpointer. A thread is one namespace, and each checkpoint and pending write a document.

    NS ID checkpoint
    NS ID write TASK INDEX

These keys sort a checkpoint's writes just after it, so one read, backwards, fetches them together.
"""

import asyncio
import json
import random
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_serializable_checkpoint_metadata,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from memvault.client import Client
from memvault.documents import Documents, clear, delete, json_text, put, to_completion, value_of
from memvault.limits import CHANGES_AT_ONCE
from memvault.types import StoredDocument

_THREADS = "langgraph-thread"
_CHECKPOINT = " checkpoint"


class _Address(NamedTuple):
    thread_id: str
    checkpoint_ns: str
    checkpoint_id: str | None

    @classmethod
    def of(cls, config: RunnableConfig) -> "_Address":
        given = config["configurable"]
        return cls(
            str(given["thread_id"]), given.get("checkpoint_ns") or "", get_checkpoint_id(config)
        )

    @classmethod
    def of_key(cls, thread_id: str, key: str) -> "_Address":
        checkpoint_ns, checkpoint_id, _ = key.split(" ", 2)
        return cls(thread_id, unquote(checkpoint_ns), unquote(checkpoint_id))

    @property
    def namespace(self) -> tuple[str, str]:
        return _THREADS, self.thread_id

    @property
    def stem(self) -> str:
        """The start of its keys. With no id, that of every key in `checkpoint_ns`."""
        parts = [self.checkpoint_ns, *filter(None, [self.checkpoint_id])]
        return " ".join(quote(part, safe=":|") for part in parts)

    def config(self) -> RunnableConfig:
        return {"configurable": self._asdict()}


class MemvaultSaver(BaseCheckpointSaver[str]):
    """Each call is on disk when it returns. One saver serves synchronous and async graphs."""

    def __init__(self, client: Client, *, serde: SerializerProtocol | None = None) -> None:
        super().__init__(serde=serde)
        self._documents = Documents(client)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        wanted = _Address.of(config)
        found = [
            *self._documents.scan(
                wanted.namespace, prefix=f"{wanted.stem} ", reverse=True, until_suffix=_CHECKPOINT
            )
        ]
        if not found or not found[-1]["key"].endswith(_CHECKPOINT):
            return None
        saved = found.pop()
        address, header = _Address.of_key(wanted.thread_id, saved["key"]), _header(saved)
        parent = address._replace(checkpoint_id=header["parent"])
        # A task's writes can arrive before the checkpoint that they belong to.
        own = (write for write in found if write["key"].startswith(f"{address.stem} "))
        writes = sorted(((_header(write), write) for write in own), key=_write_order)
        return CheckpointTuple(
            config=address.config(),
            checkpoint=self._load(saved),
            metadata=header["metadata"],
            parent_config=parent.config() if parent.checkpoint_id else None,
            pending_writes=[
                (about["task"], about["channel"], self._load(write)) for about, write in writes
            ],
        )

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        end = get_checkpoint_id(before) if before else None
        wanted = json.loads(json_text(filter or {})).items()
        matching = [
            address
            for address, metadata in self._checkpoints(config)
            if (not end or str(address.checkpoint_id) < end)
            and all(metadata.get(name) == value for name, value in wanted)
        ]
        matching.sort(key=lambda address: str(address.checkpoint_id), reverse=True)
        for address in matching[: None if limit is None else max(limit, 0)]:
            if found := self.get_tuple(address.config()):
                yield found

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        parent = _Address.of(config)
        address = parent._replace(checkpoint_id=checkpoint["id"])
        header = {
            "parent": parent.checkpoint_id,
            "metadata": get_serializable_checkpoint_metadata(config, metadata),
        }
        self._documents.write([self._put(address, _CHECKPOINT, checkpoint, header)])
        return address.config()

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        address, changes = _Address.of(config), []
        for position, (channel, value) in enumerate(writes):
            index = WRITES_IDX_MAP.get(channel, position)
            header = {"task": task_id, "path": task_path, "index": index, "channel": channel}
            ending = f" write {quote(task_id)} {index}"
            # A repeated write is ignored, but a later error, interrupt or resume replaces its own.
            changes.append(self._put(address, ending, value, header) | {"overwrite": index < 0})
        self._documents.write(changes)

    def delete_thread(self, thread_id: str) -> None:
        self._documents.write([clear((_THREADS, str(thread_id)))])

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        """`keep_latest` also keeps the ancestors from which a `DeltaChannel` is rebuilt."""
        if strategy not in ("keep_latest", "delete"):
            raise ValueError(f"Unknown strategy {strategy!r}. Use keep_latest or delete.")
        for thread_id in map(str, thread_ids):
            if strategy == "delete":
                self.delete_thread(thread_id)
            else:
                self._keep_latest(thread_id)

    def get_next_version(self, current: str | None, channel: None) -> str:
        """The random part keeps apart the versions of two forks of one checkpoint."""
        count = 0 if current is None else int(str(current).partition(".")[0])
        return f"{count + 1:032}.{random.getrandbits(53):016}"

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, config)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        listed = self.list(config, filter=filter, before=before, limit=limit)
        while found := await asyncio.to_thread(next, listed, None):
            yield found

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await to_completion(self.put, config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        await to_completion(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        await to_completion(self.delete_thread, thread_id)

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        await to_completion(lambda: self.prune(thread_ids, strategy=strategy))

    def _put(self, address: _Address, ending: str, value: Any, header: Any) -> dict[str, Any]:
        format, content = self.serde.dumps_typed(value)
        key, metadata = address.stem + ending, json_text(header)
        return put(address.namespace, key, content, format, metadata=metadata, series=True)

    def _load(self, document: StoredDocument) -> Any:
        return self.serde.loads_typed((document["format"], value_of(document)))

    def _checkpoints(
        self, config: RunnableConfig | None
    ) -> Iterator[tuple[_Address, dict[str, Any]]]:
        """Each one that `config` covers, with its metadata. No state is read."""
        given = (config or {}).get("configurable", {})
        if "thread_id" in given:
            threads = [str(given["thread_id"])]
        else:
            threads = [labels[1] for labels in self._documents.namespaces([_THREADS])]
        for thread_id in threads:
            for head in self._documents.scan((_THREADS, thread_id), values=False):
                address = _Address.of_key(thread_id, head["key"])
                if (
                    head["key"].endswith(_CHECKPOINT)
                    and given.get("checkpoint_ns") in (None, address.checkpoint_ns)
                    and given.get("checkpoint_id") in (None, "", address.checkpoint_id)
                ):
                    yield address, _header(head)["metadata"]

    def _keep_latest(self, thread_id: str) -> None:
        namespace = (_THREADS, thread_id)
        keys = [head["key"] for head in self._documents.scan(namespace, values=False)]
        addresses = {key: _Address.of_key(thread_id, key) for key in keys}
        saved = [address for key, address in addresses.items() if key.endswith(_CHECKPOINT)]
        latest = {address.checkpoint_ns: address for address in saved}
        kept = {needed for address in latest.values() for needed in self._needed_by(address)}
        old = set(saved) - kept
        changes = [delete(namespace, key) for key, address in addresses.items() if address in old]
        for start in range(0, len(changes), CHANGES_AT_ONCE):
            self._documents.write(changes[start : start + CHANGES_AT_ONCE])

    def _needed_by(self, address: _Address) -> Iterator[_Address]:
        found = self.get_tuple(address.config())
        unseeded = (
            set(found.metadata.get("counters_since_delta_snapshot") or ()) if found else set()
        )
        while found:
            yield _Address.of(found.config)
            unseeded -= found.checkpoint["channel_values"].keys()
            found = (
                self.get_tuple(found.parent_config) if unseeded and found.parent_config else None
            )


def _header(document: StoredDocument) -> Any:
    return json.loads(document["metadata"])


def _write_order(write: tuple[Any, StoredDocument]) -> tuple[str, str, int]:
    return write[0]["path"], write[0]["task"], write[0]["index"]
