"""A tree of text files in one namespace. A folder is an empty document whose key ends in `/`."""

from anthropic.lib.tools import ToolError

from memvault.documents import Change, Documents, Labels, delete, expect, move, put, value_of

ROOT = "/memories"


def inside(path: str) -> str:
    """The path from the root, which is the empty one."""
    if path != ROOT and not path.startswith(f"{ROOT}/"):
        raise ToolError(f"Path must start with {ROOT}, got: {path}")
    parts: list[str] = []
    for part in path.removeprefix(ROOT).split("/"):
        if part == "..":
            if not parts:
                raise ToolError(f"The path {path} leads outside {ROOT}.")
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    # A line break in a name could pass for another line of a listing.
    if any(character < " " for character in path):
        raise ToolError("A path cannot hold a control character. Choose another name.")
    return "/".join(parts)


class Folder:
    """The tree as it was when read. A change fails with a conflict if it has changed since."""

    def __init__(self, documents: Documents, namespace: Labels) -> None:
        self._documents = documents
        self._namespace = namespace
        first = documents.read(namespace, values=False)
        self._version = first["version"]
        heads = documents.scan(namespace, values=False) if first["more"] else first["items"]
        self.sizes = {head["key"]: head["size"] for head in heads}

    def is_folder(self, path: str) -> bool:
        return not path or any(key.startswith(f"{path}/") for key in self.sizes)

    def exists(self, path: str) -> bool:
        return path in self.sizes or self.is_folder(path)

    def read(self, path: str) -> str | None:
        found = self._documents.read(self._namespace, key=path)["items"]
        return value_of(found[0]).decode() if found else None

    def write(self, path: str, text: str) -> None:
        try:
            content = text.encode()
        except UnicodeEncodeError:
            raise ToolError("The text is not valid Unicode. Send it again.") from None
        self._change([*self._new_parents(path), put(self._namespace, path, content, "text")])

    def remove(self, path: str) -> None:
        self._change([delete(self._namespace, key) for key in self._tree(path)])

    def rename(self, old: str, new: str) -> None:
        moves = [move(self._namespace, key, new + key[len(old) :]) for key in self._tree(old)]
        self._change([*self._new_parents(new), *moves])

    def _tree(self, path: str) -> list[str]:
        return [key for key in self.sizes if key == path or key.startswith(f"{path}/")]

    def _new_parents(self, path: str) -> list[Change]:
        parents = [path[:end] for end, character in enumerate(path) if character == "/"]
        for parent in parents:
            if parent in self.sizes:
                raise ToolError(f"{ROOT}/{parent} is a file, not a directory.")
        missing = (f"{parent}/" for parent in parents if f"{parent}/" not in self.sizes)
        return [put(self._namespace, key, b"", "text") for key in missing]

    def _change(self, changes: list[Change]) -> None:
        self._documents.write([expect(self._namespace, self._version), *changes])
