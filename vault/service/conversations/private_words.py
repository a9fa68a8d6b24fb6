"""Keeps a conversation's private words in the vault, so that they outlast a lock or a restart."""

import hmac
from collections.abc import Collection
from dataclasses import replace

from vault.model.draft import Draft
from vault.model.limits import TEXT_BYTES
from vault.model.private_words import PrivateWords
from vault.model.record import KINDS_OF
from vault.model.spoken import spoken_text
from vault.model.times import DAY
from vault.service.caller import Caller
from vault.service.vault import Vault
from vault.store import private_words as table

_KEPT_FOR = 30 * DAY


def note_prompt(vault: Vault, caller: Caller, prompt: str, private: Collection[str]) -> None:
    conversation, words = _load(vault, caller)
    before = set(words.lasting), words.passing
    words.note_prompt(prompt[:TEXT_BYTES], private)
    if (words.lasting, words.passing) != before:
        rows = dict.fromkeys(words.passing, False) | dict.fromkeys(words.lasting, True)
        with vault.database.write() as connection:
            table.save(connection, conversation, rows.items(), vault.now())


def masked(vault: Vault, caller: Caller, reply: str) -> str:
    return _load(vault, caller)[1].masked(reply)


def without_private_words(vault: Vault, caller: Caller, draft: Draft) -> Draft:
    """A program on the socket sends its turns without a hook. They get the same care."""
    if draft.kind not in KINDS_OF["episode"] or caller.viewer.temporary or not caller.grant.write:
        return draft
    if draft.conversation:
        caller = replace(caller, viewer=replace(caller.viewer, conversation=draft.conversation))
    if draft.kind == "turn" and draft.speaker == "user":
        spoken = spoken_text(draft.text)
        note_prompt(vault, caller, spoken.text, spoken.private_words)
        return draft
    return replace(draft, text=masked(vault, caller, draft.text))


def drop_old(vault: Vault) -> None:
    with vault.database.write() as connection:
        table.drop_before(connection, vault.now() - _KEPT_FOR)


def _load(vault: Vault, caller: Caller) -> tuple[bytes, PrivateWords]:
    name = f"{caller.name}\n{caller.viewer.conversation}".encode(errors="replace")
    key = vault.sealer.seal(b"private words " + name)
    conversation = hmac.digest(key, b"", "sha256")[:16]
    words = PrivateWords(lambda word: hmac.digest(key, word.encode(), "sha256")[:3])
    with vault.database.read() as connection:
        for digest, is_lasting in table.load(connection, conversation):
            (words.lasting if is_lasting else words.passing).add(digest)
    return conversation, words
