from itertools import product

import pytest

from sync.importers.discover import discover
from tests.sync.importers.support import FIXTURES, Found, chat, write, zipped
from vault.model.errors import VaultError


def test_a_sharded_export_gives_its_conversations_and_not_its_uploads(tmp_path):
    export = {
        "export/conversations-000.json": [chat("a", "First")],
        "export/conversations-001.json": [chat("b", "Second")],
        "export/shared_conversations.json": [chat("c", "HIDDEN")],
        "export/user.json": {"phone": "HIDDEN"},
        "export/file-123-upload.md": "- HIDDEN",
        "__MACOSX/export/._conversations-000.json": b"\0\1",
    }
    found = Found(zipped(tmp_path / "export.zip", export))
    assert (found.texts, found.skips) == (["First", "Second"], [])
    assert found.items[0].file == "export.zip/export/conversations-000.json"


def test_a_zip_of_zips_reads_like_the_folder(tmp_path):
    parts = {
        f"{path.stem}-000.zip": zipped(
            tmp_path / "part", {path.name: path.read_bytes()}
        ).read_bytes()
        for path in (FIXTURES / "claude-ai").iterdir()
    }
    found, folder = Found(zipped(tmp_path / "all.zip", parts)), Found(FIXTURES / "claude-ai")
    assert [(i.text, i.project) for i in found.items] == [(i.text, i.project) for i in folder.items]


def test_a_zipped_workspace_reads_like_the_folder(tmp_path):
    root = FIXTURES / "openclaw"
    members = {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*.*")}
    assert Found(zipped(tmp_path / "a.zip", members)).texts == Found(root).texts


def test_a_zip_that_unpacks_beyond_reason_is_refused(tmp_path):
    with pytest.raises(VaultError, match="limit of 500 times"):
        Found(zipped(tmp_path / "a.zip", {"conversations.json": b" " * 40_000_000}))


def test_damage_to_any_byte_of_a_zip_is_reported_or_harmless(tmp_path):
    whole = zipped(tmp_path / "a.zip", {"é.txt": "Likes tea"}).read_bytes()
    for at, byte in product(range(4, len(whole)), (b"\x00", b"\xff")):
        try:
            found = Found(whole[:at] + byte + whole[at + 1 :])
        except VaultError as error:
            assert error.reason == "unreadable"
        else:
            assert found.texts == ["Likes tea"] or found.skips


def test_zips_nest_only_so_deep(tmp_path):
    content = {"list.txt": "Likes tea"}
    for _ in range(4):
        content = {"a.zip": zipped(tmp_path / "a.zip", content).read_bytes()}
    found = Found(tmp_path / "a.zip")
    assert found.texts == []
    assert "limit of 3 zips" in found.skips[0].reason


def test_one_bad_file_does_not_stop_a_folder_and_links_are_not_followed(tmp_path):
    write(tmp_path / "in" / "a.json", {"colour": "red"})
    write(tmp_path / "in" / "b.txt", "Likes tea")
    (tmp_path / "in" / "c.txt").symlink_to(write(tmp_path / "outside.txt", "HIDDEN"))
    found = Found(tmp_path / "in")
    assert found.texts == ["Likes tea"]
    assert [skip.file for skip in found.skips] == ["a.json", "c.txt"]


def test_a_products_home_is_read_without_its_credentials(tmp_path):
    write(tmp_path / ".codex" / "auth.json", chat("a", "HIDDEN"))
    write(tmp_path / ".codex" / "log" / "run.txt", "HIDDEN")
    write(tmp_path / ".codex" / "AGENTS.md", "- Lint first.")
    assert Found(tmp_path / ".codex").texts == ["Lint first."]


def test_a_folder_with_nothing_to_read_is_refused(tmp_path):
    write(tmp_path / "photo.jpg", b"\xff\xd8")
    with pytest.raises(VaultError, match="holds no export"):
        Found(tmp_path)


def test_discovery_lists_the_usual_places(tmp_path):
    write(tmp_path / ".claude/projects/-srv-shop/memory/till.md", "12345")
    write(tmp_path / "moved/sessions/2025/rollout.jsonl", "123")
    write(tmp_path / "Downloads/conversations-000.zip", "1")
    write(tmp_path / "Downloads/holiday.zip", "1")
    places = discover(tmp_path, {"CODEX_HOME": str(tmp_path / "moved")})
    assert [(place.product, place.files, place.size) for place in places] == [
        ("Claude Code", 1, 5),
        ("Codex", 1, 3),
        ("Downloads", 1, 1),
    ]


@pytest.mark.parametrize(
    ("members", "limit"),
    [
        (lambda: {"a.md": "- a\n" * 7_000_000}, "500 times"),
        (lambda: {f"{n}/" * 64 + "a.md": "- a" for n in range(5000)}, "32 levels"),
    ],
)
def test_a_small_zip_that_would_take_long_is_refused(tmp_path, members, limit):
    with pytest.raises(VaultError, match=limit):
        Found(zipped(tmp_path / "a.zip", members()))
