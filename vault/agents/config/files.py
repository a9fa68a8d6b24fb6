"""One of a client's files: read, changed in memory, and written back with its mode and links."""

import codecs
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from memvault.system.files import keep_owner, replacing
from vault.agents.config.document import Document, Key, UneditableError, dotted
from vault.agents.config.json_document import JsonDocument, Syntax
from vault.agents.config.toml_document import TomlDocument
from vault.model.errors import VaultError

# What `connect` may have put in a file that it made, besides our own entries.
_EMPTY_FILES = ("", "{}", '{"version":1}')


@dataclass(frozen=True)
class Change:
    """Shown in place of a diff, whose other lines could hold another server's keys."""

    path: str
    action: Literal["add", "change", "remove"]
    key: str
    value: Any = None


def new_document(text: str, syntax: Syntax | Literal["toml"]) -> Document:
    return TomlDocument(text) if syntax == "toml" else JsonDocument(text, syntax)


class ClientFile(ABC):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.changes: list[Change] = []
        self._target = Path(os.path.realpath(path))
        with self._refusing():
            self._original = self._read()

    @property
    def existed(self) -> bool:
        return self._original is not None

    def check_writable(self) -> None:
        if not (self.changes and self.existed):
            return
        with self._refusing():
            if not (self._target.stat().st_mode & 0o200 and os.access(self._target, os.W_OK)):
                raise UneditableError("it is read-only")

    def save(self, *, delete_if_empty: bool = False) -> None:
        if not self.changes:
            return
        with self._refusing():
            if self._read() != self._original:
                raise UneditableError("another program has just changed it")
            text = self._text()
            if text is None or (delete_if_empty and "".join(text.split()) in _EMPTY_FILES):
                self._target.unlink()
                return
            has_bom = (self._original or b"").startswith(codecs.BOM_UTF8)
            self._write(text.encode("utf-8-sig" if has_bom else "utf-8"))

    def restore(self) -> None:
        """Undo `save`, after a later file could not be written."""
        with suppress(OSError):
            if self._original is None:
                self._target.unlink()
            elif self.changes:
                self._write(self._original)

    @abstractmethod
    def _text(self) -> str | None:
        """What it is to hold. None deletes it."""

    def _read(self) -> bytes | None:
        if not os.path.lexists(self._target):
            return None
        if not self._target.is_file():
            raise UneditableError("it is not a regular file")
        return self._target.read_bytes()

    def _write(self, content: bytes) -> None:
        old = self._target.stat() if self._target.exists() else None
        self._target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self._target, stat.S_IMODE(old.st_mode) if old else 0o600) as file:
            if old:
                keep_owner(file, old)
            file.write(content)

    def _note(
        self, action: Literal["add", "change", "remove"], key: Key, value: Any = None
    ) -> None:
        self.changes.append(Change(str(self.path), action, dotted(key), value))

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except UneditableError as error:
            raise self._refusal(str(error)) from None
        except UnicodeError:
            raise self._refusal("it is not UTF-8 text") from None
        except RecursionError:
            raise self._refusal("it is nested too deeply") from None
        except OSError as error:
            raise self._refusal(error.strerror or type(error).__name__) from None

    def _refusal(self, cause: str) -> VaultError:
        return VaultError(
            "invalid",
            f"{self.path} was left alone: {cause}. Mend that and try again, or edit the file "
            "by hand: `memvault connect CLIENT --print` shows the entries.",
            "config_file",
        )


class ConfigFile(ClientFile):
    """The user's file, in which only our entries change."""

    def __init__(self, path: Path, syntax: Syntax | Literal["toml"]) -> None:
        super().__init__(path)
        with self._refusing():
            self.document = new_document((self._original or b"").decode("utf-8-sig"), syntax)

    def apply(self, settings: Iterable[tuple[Key, Any]]) -> None:
        with self._refusing():
            for key, value in settings:
                is_new = self.document.get(key) is None
                self.document.set(key, value)
                self._note("add" if is_new else "change", key, value)

    def remove(self, key: Key, keep: list[str]) -> None:
        """Parents that this leaves empty go too, except those named in `keep`."""
        with self._refusing():
            self._note("remove", key)
            self.document.remove(key)
            while (key := key[:-1]) and dotted(key) not in keep:
                parent = self.document.get(key)
                if parent:
                    break
                if parent is not None:
                    self.document.remove(key)

    def _text(self) -> str:
        return self.document.text


class PluginFile(ClientFile):
    """A file that is ours as a whole. With no `text`, it is removed."""

    def __init__(self, path: Path, text: str | None) -> None:
        super().__init__(path)
        self._wanted = text
        if self._original != (None if text is None else text.encode()):
            action: Literal["add", "change"] = "change" if self.existed else "add"
            self._note("remove" if text is None else action, ("memvault's plugin",))

    def _text(self) -> str | None:
        return self._wanted
