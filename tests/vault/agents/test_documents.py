import json
import tomllib

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault.agents.config.document import UneditableError
from vault.agents.config.json_document import JsonDocument
from vault.agents.config.toml_document import TomlDocument

ENTRY = {"command": '/opt/my "tools"/é/memvault', "args": ["mcp", "--agent", "zed"]}
KEY = ("servers", "memvault")

JSON_LAYOUTS = {
    "indented": '{\n  "servers": {\n    "a": {"x": 1}\n  }\n}\n',
    "one line": '{"servers":{"a":{}},"n":1e3}',
    "empty object": '{\n  "servers": {}\n}',
    "tabs and CRLF": '{\r\n\t"servers": {\r\n\t\t"a": 1\r\n\t}\r\n}\r\n',
    "comment after the last member": '{\n  "servers": {\n    "a": 1 // mine, }\n  }\n}\n',
    "trailing commas": '{\n  "servers": {\n    "a": [1, 2,],\n  },\n}\n',
    "only a comment inside": '{\n  "servers": {\n    // "memvault": {}\n  }\n}\n',
    "syntax in strings": '{\n  "u": "http://x/*y*/,}",\n  "servers": {"a\\"": "\\\\"}\n}\n',
    "block comments": '/* a */ { /* b */ "servers" /* c */ : { "a": 1 /* it\'s d */ } } // e',
    "repeated name": '{\n  "servers": {"old": 1},\n  "servers": {"a": 1}\n}\n',
    "escaped name": '{\n  "s\\u0065rvers": {"a": 1}\n}\n',
}
JSON5_LAYOUTS = {"bare names": "{\n  // c\n  servers: {\n    'a': '\"',\n    b: .5,\n  },\n}\n"}


@pytest.mark.parametrize(
    ("text", "syntax"),
    [pytest.param(text, "jsonc", id=name) for name, text in JSON_LAYOUTS.items()]
    + [pytest.param(text, "json5", id=name) for name, text in JSON5_LAYOUTS.items()],
)
def test_json_gains_one_entry_and_gives_back_the_same_bytes(text, syntax):
    document = JsonDocument(text, syntax)
    document.set(KEY, ENTRY)

    expected = json5.loads(text)
    expected["servers"]["memvault"] = ENTRY
    assert json5.loads(document.text) == expected
    document.remove(KEY)
    assert document.text == text


def test_json_follows_the_indentation_and_line_ends_of_the_file():
    document = JsonDocument('{\r\n\t"a": 1\r\n}\r\n', "json")
    document.set(("b", "c", 0), 2)
    assert document.text == (
        '{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"c": [\r\n\t\t\t2\r\n\t\t]\r\n\t}\r\n}\r\n'
    )


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('{"memvault": 1, "a": 2}', '{ "a": 2}'),
        ('{\n  "a": 1, // one\n  "memvault": 2,\n  "b": 3\n}', '{\n  "a": 1, // one\n  "b": 3\n}'),
        ('{"a": 1, // one\n"memvault": 2}', '{"a": 1 // one\n}'),
    ],
)
def test_json_removes_an_entry_that_the_user_has_moved(text, left):
    document = JsonDocument(text, "jsonc")
    document.remove(("memvault",))
    assert document.text == left


@pytest.mark.parametrize("text", ["", "\n", "// nothing yet", "/* nothing */\n"])
def test_json_with_no_value_yet_is_an_empty_object(text):
    document = JsonDocument(text, "jsonc")
    document.set(KEY, ENTRY)
    assert document.text.startswith(text)
    assert json5.loads(document.text) == {"servers": {"memvault": ENTRY}}


@pytest.mark.parametrize(
    ("text", "syntax", "cause"),
    [
        ('{\n  // note\n  "a": }', "jsonc", "line 3"),
        ("{,}", "jsonc", "line 1"),
        ('{"a": 1} /* open', "jsonc", "line 1"),
        ('{"a": 1,}', "json", "line 1"),
        ("{a: }", "json5", "JSON5"),
        ("[]", "json", "JSON object"),
        ('{"servers": []}', "json", "`servers` is not an object"),
        ('{"servers": "none"}', "json", "`servers` is not an object"),
    ],
)
def test_json_that_cannot_be_edited_is_refused_with_the_cause(text, syntax, cause):
    with pytest.raises(UneditableError, match=cause):
        JsonDocument(text, syntax).set(KEY, ENTRY)


_TEXTS = st.text("ab/*\"\\,{}[]\n'é", max_size=6)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | _TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXTS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(_TEXTS, _VALUES, max_size=4), st.sampled_from([None, 1, 4, "\t"]))
def test_any_json_survives_an_entry_being_added_and_removed(data, indent):
    text = json.dumps(data, indent=indent)
    document = JsonDocument(text, "jsonc")
    document.set(KEY, ENTRY)
    assert json.loads(document.text) == {**data, "servers": {"memvault": ENTRY}}
    document.remove(KEY[:1])
    assert document.text == text


TOML_LAYOUTS = {
    "empty": "",
    "comments": '# mine\nmodel = "x" # best\n\n[servers.a]\ncommand = "a"\n\n# end\n',
    "no final newline": 'model = "x"',
    "CRLF": '[servers.a]\r\ncommand = "a"\r\n\r\n[other]\r\nx = 1\r\n',
    "bare parent": "[servers]\n\n[other]\nx = 1\n",
    "dotted keys": 'servers.a.command = "a"\n\n[other]\nx = 1\n',
    "inline table": 'servers = {a = {command = "a"}} # all\n',
}


@pytest.mark.parametrize("text", TOML_LAYOUTS.values(), ids=TOML_LAYOUTS)
def test_toml_gains_one_table_and_gives_back_the_same_bytes(text):
    document = TomlDocument(text)
    document.set(KEY, ENTRY)

    expected = tomllib.loads(text)
    expected.setdefault("servers", {})["memvault"] = ENTRY
    assert tomllib.loads(document.text) == expected
    document.remove(KEY)
    assert document.text == text


def test_toml_keeps_the_comment_above_the_table_that_follows_ours():
    document = TomlDocument(
        'a = 1\n\n[servers.memvault]\ncommand = "old"\n\n[servers.memvault.env]\nTZ = "UTC"\n'
        "\n# Work laptop only\n[other]\nx = 1\n"
    )
    document.set((*KEY, "command"), "new")
    assert document.get(KEY) == {"command": "new", "env": {"TZ": "UTC"}}
    document.remove(KEY)
    assert document.text == "a = 1\n\n# Work laptop only\n[other]\nx = 1\n"


def test_toml_that_does_not_parse_is_refused_with_its_line():
    with pytest.raises(UneditableError, match="line 2"):
        TomlDocument("a = 1\n[servers\n")
