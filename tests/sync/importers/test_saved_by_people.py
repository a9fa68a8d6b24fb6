"""However a file was saved, it gives the same items or a message that names the cause."""

import codecs
import json

import pytest

from tests.sync.importers.support import FIXTURES, Found, chat, write
from vault.model.errors import VaultError
from vault.model.limits import TEXT_BYTES

SAVED_AS = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
}
ROW = ("Prefers tea", "2025-04-19T00:00:00Z")


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize(
    "name",
    ["memories.csv", "memory-list.txt", "notes.md", "codex.jsonl", "claude-ai/memories.json"],
)
def test_encodings_and_line_ends(tmp_path, name, way):
    text = (FIXTURES / name).read_text("utf-8")
    found = Found(write(tmp_path / name, SAVED_AS[way](text)))
    assert found.texts == Found(FIXTURES / name).texts


@pytest.mark.parametrize("bullet", ["- ", "* ", "+ ", "• ", "•\t", "– ", "1. ", "1) ", "-\u00a0"])
@pytest.mark.parametrize("name", ["list.txt", "list.md"])
def test_bullets(tmp_path, name, bullet):
    path = write(tmp_path / name, f"{bullet}likes tea\n{bullet}owns a van\n")
    assert Found(path).texts == ["likes tea", "owns a van"]


@pytest.mark.parametrize(
    "line",
    [
        "[2025-04-19] - Prefers tea",
        "3. [2025-04-19]. Prefers tea",
        "2025-04-19 — Prefers tea",
        "[19 April 2025] – Prefers tea",
        "April 19, 2025: Prefers tea",
        "[19.04.2025] - Prefers tea",
        "[4/19/2025] - Prefers tea",
        "- **[2025/04/19]** - Prefers tea",
        "\x1b[32m[2025-04-19] - Prefers\u00a0tea\x1b[0m",
    ],
)
def test_dates_in_a_list(line):
    found = Found(line.encode())
    assert (*found.texts, *found.times) == ROW


def test_a_date_that_cannot_be_read_is_no_date():
    found = Found(b"[2025-13-45] - Prefers tea\n[unknown] - Owns a van\n2019 was a good year")
    assert found.texts == ["Prefers tea", "Owns a van", "2019 was a good year"]
    assert found.times == [None, None, None]


def test_talk_around_a_list_is_left_out_and_a_lead_in_is_kept():
    found = Found(b"Your saved memories, as asked.\nAllergies:\n- nuts\nThat is the complete list.")
    assert found.texts == ["Allergies: nuts"]
    assert [skip.place for skip in found.skips] == ["line 1", "line 4"]


def test_a_time_of_absurd_length_is_no_date():
    assert Found(b"text,date\nPrefers tea,2025-01-01 10:" + b"9" * 30).times == [None]


def test_a_date_is_local(local_zone):
    local_zone("Pacific/Auckland")
    assert Found(b"[2025-03-02] - Booked the ferry").times == ["2025-03-01T11:00:00Z"]


@pytest.mark.parametrize(
    "table",
    [
        "text;date\nPrefers tea;19.04.2025\n",
        "Date\tMemory\n19-Apr-25\tPrefers tea\n",
        "sep=;\nCONTENT;Created At\nPrefers tea;45766\n",
        "Memories,\nSaved in spring,\n\n Text , Date \n,\nPrefers tea,2025-04-19\n\n",
        'id,text,date,,\n7,"Prefers tea",4/19/25 12:00 AM,,\n',
    ],
)
def test_tables(tmp_path, table):
    found = Found(write(tmp_path / "table.csv", table))
    assert (*found.texts, *found.times, *found.skips) == ROW


def test_an_ambiguous_date_is_never_guessed():
    table = b"text,date\nPrefers tea,01/02/2025\n"
    with pytest.raises(VaultError, match=r"line 2: in 01/02/2025.*--dates dmy"):
        Found(table)
    assert Found(table, "mdy").times == ["2025-01-02T00:00:00Z"]
    assert Found(table + b"Owns a van,13/02/2025\n").times[0] == "2025-02-01T00:00:00Z"


def test_damaged_rows_are_skipped_with_their_lines():
    found = Found(b'text,kind\n"Open quote,fact\nGood,fact\n,fact\nOne,two,three\n')
    assert found.texts == ["Good"]
    assert [skip.place for skip in found.skips] == ["line 2", "line 4", "line 5"]


@pytest.mark.parametrize("damage", ['{"id": "b", "mapping": {"x": oops}}', '{"id": "b"', "7"])
@pytest.mark.parametrize("position", [0, 1, 2])
def test_reading_goes_on_after_a_damaged_entry(tmp_path, damage, position):
    entries = [json.dumps(chat("a", "First")), json.dumps(chat("c", "Last"))]
    entries.insert(position, damage)
    found = Found(write(tmp_path / "export.json", "[" + ",\n".join(entries) + "]"))
    assert found.texts == ["First", "Last"]
    assert [skip.place.split(" at ")[0] for skip in found.skips] == [f"entry {position + 1}"]


def test_an_export_that_is_cut_short_gives_what_it_has():
    found = Found(json.dumps([chat("a", "First"), chat("b", "Lost")]).encode()[:-40])
    assert found.texts == ["First"]
    assert "cut short" in found.skips[0].reason


def test_entries_are_whole_across_the_readers_buffer():
    chats = [chat(str(n), f"{n} " + "é" * 20_000) for n in range(60)]
    assert Found(json.dumps(chats).encode()).texts == [f"{n} " + "é" * 20_000 for n in range(60)]


def test_bad_jsonl_lines_are_skipped_even_at_the_start(tmp_path):
    good = '{"type": "entity", "name": "Van", "observations": ["grey\u2028and old"]}'
    found = Found(write(tmp_path / "memory.json", f'{{"type": "ent\n[1]\n{good}\n{{"ty'))
    assert found.texts == ["Van: grey\u2028and old"]
    assert [skip.place for skip in found.skips] == ["line 1", "line 2", "line 4"]


def test_json_pasted_in_a_code_fence_is_still_json():
    assert Found(f"```json\n{json.dumps(chat('a', 'Hi'))}\n```\n".encode()).texts == ["Hi"]


def test_half_an_emoji_can_be_stored():
    assert Found(json.dumps(chat("a", "Cut \ud83d")).encode()).texts == ["Cut \ufffd"]


@pytest.mark.parametrize("text", ["A sentence about clay. " * 9000, "陶" * 50_000])
def test_long_text_is_split_and_never_cut(text):
    found = Found(json.dumps(chat("a", text)).encode())
    assert "".join(found.texts) == text.strip()
    assert max(len(part.encode()) for part in found.texts) <= TEXT_BYTES
    assert len({item.slot for item in found.items}) == len(found.items) > 1


def test_a_key_of_many_lines_is_masked_before_the_lines_are_parted():
    edge = "-----{} PRIVATE " + "KEY-----"
    key = "\n".join([edge.format("BEGIN"), *["QUJD" * 16] * 3, edge.format("END")])
    found = Found(f"Likes tea\n{key}\nOwns a van".encode())
    assert found.texts == ["Likes tea", "[masked]", "Owns a van"]
    assert found.items[-1].place == "line 7"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"colour": "red"}', "unknown shape, with the keys colour"),
        ("a.txt", "[1, 2, 3]", "unknown shape"),
        ("a.json", '{"colour": ', "damaged: line 1"),
        ("a.json", "[" * 100_000, "limit of 64 levels"),
        ("a.md", ">" * 200 + " deep", "limit of 64 levels"),
        ("a.txt", " \n", "is empty"),
        ("a.txt", bytes(range(256)) * 4, "not a text file"),
        ("a.pdf", "%PDF-1.4\n", "not a text file .application/pdf"),
        ("a.rtf", "{\\rtf1 Hi}", "rich text"),
        ("a.md", "- a\n" * 100_001, "limit of 100,000 lines"),
        ("a.jsonl.zst", b"\x28\xb5\x2f\xfd....", "damaged"),
        ("chat.html", "<!DOCTYPE html><p>Hi", "HTML"),
        ("a.py", "print(1)", r"a \.py file"),
        ("a.csv", "date,kind\n2025-01-01,fact\n", "no header row that names a text column"),
        ("a.zip", b"PK\x03\x04 cut short", "damaged or incomplete zip"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_an_unknown_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(VaultError, match=cause):
        Found(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "[some time ago] - Check the tides"),
        ("list.txt", "My saved memories\n\nCheck the tides"),
        ("list.txt", "From the old laptop\n===\nCheck the tides"),
        ("table.csv", "sep=;\nMemory Text;Created At\nCheck the tides;2024-01-02"),
        ("table.csv", "Memories\n\ntext\nCheck the tides"),
        ("HEARTBEAT.md", "# Leave this file empty to do nothing.\n- Check the tides"),
    ],
)
def test_titles_comments_and_vague_dates_are_no_part_of_a_memory(tmp_path, name, content):
    assert Found(write(tmp_path / name, content)).texts == ["Check the tides"]


def test_a_date_in_a_table_that_cannot_be_read_is_reported(tmp_path):
    found = Found(write(tmp_path / "table.csv", "text,date\nOwns a tent,\nOwns a stove,soon"))
    assert len(found.items) == 2
    assert "1 date that cannot be read, first on line 3" in found.notices[0]


@pytest.mark.parametrize(
    "text", ["naïve", "It’s 20 °C", "Perché è così", "a\n" * 50_000 + "Zoë"], ids=len
)
def test_a_single_accent_is_enough_to_tell_windows_1252(text):
    found = Found(json.dumps(chat("a", text), ensure_ascii=False).encode("cp1252"))
    assert "".join(found.texts) == text


@pytest.mark.parametrize(
    ("text", "encoding"), [("Mieszka w Łodzi", "windows-1250"), ("Живёт в Лиссабоне", "cp1251")]
)
def test_an_encoding_other_than_utf8_is_named_and_can_be_set(text, encoding):
    assert "read as Windows-1252" in Found(text.encode(encoding)).notices[0]
    found = Found(text.encode(encoding), encoding=encoding)
    assert found.texts == [text]
    assert f"read as {encoding}" in found.notices[0]
    assert Found(text.encode()).notices == Found(b"Plain").notices == []


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.csv", "text,date\nOwns a tent,2025-04-19 10:00 {}"),
        ("a.txt", "[2025-04-19 10:00 {}] - Owns a tent"),
        ("a.txt", "2025-04-19 10:00 {} - Owns a tent"),
        ("a.md", "---\ndate: 2025-04-19 10:00 {}\n---\n- Owns a tent"),
    ],
)
def test_a_zone_gives_the_right_time_or_a_message(tmp_path, name, form):
    for zone, hour in {"+09:00": "01", "GMT+9": "01", "UTC": "10"}.items():
        found = Found(write(tmp_path / name, form.format(zone)))
        assert (found.times, found.notices) == ([f"2025-04-19T{hour}:00:00Z"], [])
    found = Found(write(tmp_path / name, form.format("JST")))
    assert found.texts == ["Owns a tent"]
    assert "10:00 JST" in found.notices[0] and not found.times[0].startswith("2025-04-19")


@pytest.mark.parametrize("position", [0, 1, 2])
def test_one_damaged_entity_costs_no_other(position):
    entities = [
        json.dumps({"name": name, "entityType": "van", "observations": ["old"]}) for name in "AB"
    ]
    entities.insert(position, '{"name": "C", "entityType": "van", "observations": [oops]}')
    relation = json.dumps({"from": "A", "to": "B", "relationType": "tows"})
    found = Found(f'{{"entities": [{",".join(entities)}], "relations": [{relation}]}}'.encode())
    assert found.texts == ["A: old", "B: old", "A tows B"]
    assert len(found.skips) == 1


def test_a_claude_export_is_found_in_a_wrapper():
    chats = [{"uuid": "x", "chat_messages": [{"sender": "human", "text": "One"}]}]
    assert Found(json.dumps({"conversations": chats}).encode()).texts == ["One"]


@pytest.mark.timeout(120)
def test_a_heading_full_of_spaces_is_read_in_linear_time(tmp_path):
    """Quadratic work takes many seconds for each file, and so would run into the timeout."""
    for number in range(20):
        write(tmp_path / f"{number}.md", "# 1" + " " * 100_000 + "a b\n- Owns a tent\n")
    assert [text.endswith("Owns a tent") for text in Found(tmp_path).texts] == [True] * 20


def test_unbreakable_spaces_change_no_kind_and_no_date():
    export = (FIXTURES / "chatgpt.json").read_text("utf-8")
    line = "1. [2024-09-29]. User prefers matte glazes."
    clean, pasted = (
        Found(export.replace(line, line.replace(" ", space)).encode()) for space in " \u00a0"
    )
    assert line in export and pasted.items == clean.items
