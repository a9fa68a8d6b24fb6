"""Any bytes, as a client's configuration: our entry goes in and comes out, or a refusal."""

from contextlib import suppress

from vault.agents.config.document import UneditableError
from vault.agents.config.files import new_document

SEEDS = [
    b'{\n  // c\n  "s": {"a": [1, "/*"],}, /* d */\n}\n',
    b"{s: {'a': .5, m: {}}, \\u0062: null}",
    b'# c\nx = 1\n\n[s.a]\nb = ["c"]\n\n[s.m.env]\nd = """e"""\n[[t]]\n',
    b"s = {a = {b = 1}}\n",
]

_KEY, _ENTRY = ("s", "m"), {"command": "x"}


def run(data):
    for syntax in ("json", "jsonc", "json5", "toml"):
        with suppress(UneditableError, RecursionError):
            document = new_document(data.decode(errors="replace"), syntax)
            if document.get(_KEY) is not None:
                document.remove(_KEY)
            document.set(_KEY, _ENTRY)
            assert document.get(_KEY) == _ENTRY
            document.remove(_KEY)
            assert document.get(_KEY) is None
