"""The owner's forgetting, as it reaches documents.

What goes gets a tombstone, as a record does: that deletes it, has the disk scrubbed, and keeps
an older backup from bringing it back.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from vault.model.documents import Document, Namespace, wording
from vault.model.errors import VaultError
from vault.protocol.documents import ForgottenDocuments
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.documents.owner import describe, require_namespace
from vault.service.vault import Vault
from vault.store import documents as table
from vault.store.cipher import Connection

NamesSubject = Callable[[str], bool]

_MANY = 5


@dataclass(frozen=True)
class Erasure:
    namespace: Namespace
    erased: list[Document] | None = None
    """Without their values. None is the whole namespace."""
    cut: list[Document] = field(default_factory=list)
    """Text files as they will be, without the lines that name the subject."""

    def receipt(self) -> ForgottenDocuments:
        return {
            **describe(self.namespace),
            "erased": None if self.erased is None else [document.key for document in self.erased],
            "cut": [document.key for document in self.cut],
        }


class Reach:
    """The documents of an agent or a project, or those that name a subject. With neither, none."""

    def __init__(
        self,
        *,
        agent: str | None = None,
        project: str | None = None,
        names_subject: NamesSubject | None = None,
    ) -> None:
        self._agent, self._project = agent, project
        self._names_subject = names_subject and _by_line(names_subject)
        self._seen: dict[Namespace, Erasure] = {}
        self.is_unsearched = False
        """There are documents, and they may quote the records that go."""

    @property
    def erasures(self) -> list[Erasure]:
        return [each for each in self._seen.values() if each.erased != [] or each.cut]

    def look(self, vault: Vault, connection: Connection) -> None:
        """Looking again reads only what has changed, so it can be done while writers wait."""
        if not (self._agent or self._project or self._names_subject):
            self.is_unsearched = table.total_bytes(connection) > 0
            return
        self._seen = {
            namespace: self._seen.get(namespace) or self._in(vault, connection, namespace)
            for namespace in table.namespaces(connection, self._agent, self._project)
        }

    def taken(self) -> list[tuple[str, list[str] | None, list[str]]]:
        """What goes, in terms that stay the same while a thread grows."""
        receipts = sorted((each.receipt() for each in self.erasures), key=lambda r: r["id"])
        return [(each["id"], each["erased"], each["cut"]) for each in receipts]

    def warning(self) -> str | None:
        """A word such as "role" is in every message that a framework stores."""
        reached = sum(1 if e.erased is None else len(e.erased) + len(e.cut) for e in self.erasures)
        total = sum(1 if namespace.is_series else namespace.documents for namespace in self._seen)
        if reached < _MANY or 2 * reached < total:
            return None
        return (
            f"That subject is very common: it is in {reached:,} of the {total:,} threads, "
            "sessions and files that frameworks keep here."
        )

    def _in(self, vault: Vault, connection: Connection, namespace: Namespace) -> Erasure:
        if self._names_subject is None:
            return Erasure(namespace)
        return _naming(vault, connection, namespace, self._names_subject)


def erase(change: Change, erasures: Sequence[Erasure]) -> None:
    for erasure in erasures:
        namespace = erasure.namespace
        if erasure.erased is None:
            ids = [namespace.id, *table.ids_in(change.connection, namespace)]
        else:
            ids = [document.id for document in (*erasure.erased, *erasure.cut) if document.id]
        for document in erasure.cut:
            rest = replace(document, id=new_id(), updated_at=change.now)
            table.save(change.connection, change.vault.sealer, namespace, rest)
        if erasure.cut:
            table.mark_changed(change.connection, namespace, change.now)
        for erased_id in ids:
            change.bury(erased_id)


def forget_namespace(
    vault: Vault, caller: Caller, id_prefix: str, keys: Sequence[str], *, dry_run: bool
) -> ForgottenDocuments:
    """All of it, or the documents with these `keys`."""

    def chosen(connection: Connection) -> Erasure:
        namespace = require_namespace(connection, id_prefix)
        return Erasure(namespace, [*_by_keys(connection, namespace, keys)] or None)

    if dry_run:
        with vault.database.read() as connection:
            return chosen(connection).receipt()
    with vault.change(caller) as change:
        erase(change, [erasure := chosen(change.connection)])
    return erasure.receipt()


def _by_keys(
    connection: Connection, namespace: Namespace, keys: Sequence[str]
) -> Iterator[Document]:
    if keys and namespace.is_series:
        raise VaultError(
            "invalid",
            "Nothing was erased: a thread or a session breaks if a part is missing. Leave out "
            "--key to forget all of it.",
        )
    for key in dict.fromkeys(keys):
        if (found := table.identity_at(connection, namespace, key)) is None:
            raise VaultError(
                "not_found",
                "Nothing was erased: there is no document with that key. See `memvault documents "
                f"show {namespace.id}`.",
            )
        yield Document(key=key, value=b"", format="bytes", id=found[1])


def _by_line(names_subject: NamesSubject) -> NamesSubject:
    """A checkpoint repeats the messages of the one before it. Two lines, since a name may wrap."""
    names_it = lru_cache(maxsize=100_000)(names_subject)
    return lambda text: any(map(names_it, map("\n".join, pairwise([*text.splitlines(), ""]))))


def _naming(
    vault: Vault, connection: Connection, namespace: Namespace, names_subject: NamesSubject
) -> Erasure:
    # The first label is the adapter's own name, such as `openai-session`.
    if names_subject("\n".join(namespace.labels[1:] or namespace.labels)):
        return Erasure(namespace)
    erased, cut = [], []
    for number in table.numbers_in(connection, namespace)[::-1]:
        document, is_intact = table.load(connection, vault.sealer, namespace, number)
        if not names_subject(wording(document)):
            continue
        if namespace.is_series:
            return Erasure(namespace)
        if is_intact and (rest := _without_lines(document, names_subject)):
            cut.append(rest)
        else:
            erased.append(replace(document, value=b""))
    return Erasure(namespace, erased, cut)


def _without_lines(document: Document, names_subject: NamesSubject) -> Document | None:
    """None if it is no text file, or if what is left would be empty or still name the subject."""
    if document.format != "text":
        return None
    lines = document.value.decode(errors="replace").splitlines(keepends=True)
    kept = "".join(line for line in lines if not names_subject(line))
    rest = replace(document, value=kept.encode())
    return rest if kept.strip() and not names_subject(wording(rest)) else None
