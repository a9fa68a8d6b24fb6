"""The owner's forgetting, as it reaches documents.

What goes gets a tombstone, as a record does: that deletes it, has the disk scrubbed, and keeps
an older backup from bringing it back.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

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


def find(
    vault: Vault,
    connection: Connection,
    agent: str | None,
    project: str | None,
    names_subject: NamesSubject | None,
) -> list[Erasure]:
    """What matches every part that is given."""
    namespaces = table.namespaces(connection, agent, project)
    if names_subject is None:
        return [Erasure(namespace) for namespace in namespaces]
    found = (_naming(vault, connection, namespace, names_subject) for namespace in namespaces)
    return [erasure for erasure in found if erasure.erased != [] or erasure.cut]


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
    with vault.change(caller, dry_run=dry_run) as change:
        namespace = require_namespace(change.connection, id_prefix)
        erasure = Erasure(namespace, [*_by_keys(change.connection, namespace, keys)] or None)
        erase(change, [erasure])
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


def _naming(
    vault: Vault, connection: Connection, namespace: Namespace, names_subject: NamesSubject
) -> Erasure:
    if names_subject("\n".join(namespace.labels)):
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
