"""Which project a folder belongs to, with real repositories."""

import json
import subprocess

import pytest

from tests.support.programs import require
from tests.support.stories import briefed, recalled
from tests.support.vaults import refusal


@pytest.fixture
def vault(blank_vault):
    return blank_vault


@pytest.fixture
def git(vault):
    def run(folder, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = [require("git"), *identity, "-C", folder, *arguments]
        subprocess.run(command, check=True, capture_output=True, env=vault.environment)

    return run


@pytest.fixture
def repository(git, tmp_path):
    def make(name, remote=None):
        folder = tmp_path / name
        (folder / "src").mkdir(parents=True)
        git(folder, "init")
        git(folder, "commit", "--allow-empty", "-m", name)
        if remote:
            git(folder, "remote", "add", "origin", remote)
        return folder

    return make


def at(vault, folder):
    return vault.agent("ada", str(folder))


def project_of(vault, folder):
    return at(vault, folder).hello()["project"]


def test_namesakes_stay_apart_and_a_worktree_clone_or_subfolder_does_not(
    vault, repository, git, tmp_path
):
    north, south = repository("north/site"), repository("south/site")
    git(north, "worktree", "add", tmp_path / "hotfix")
    git(tmp_path, "clone", north, "copy")
    at(vault, north).remember("Deploy with the blue script")
    assert recalled(at(vault, south), "deploy") == []
    assert briefed(at(vault, south)) == {}
    for folder in (north / "src", tmp_path / "hotfix", tmp_path / "copy"):
        assert recalled(at(vault, folder), "deploy") == ["Deploy with the blue script"]
    assert (project_of(vault, north), project_of(vault, south)) == ("site", "south/site")


def test_a_moved_repository_keeps_its_memory_and_its_old_place_does_not(
    vault, repository, git, tmp_path
):
    orchard = repository("orchard")
    at(vault, orchard).remember("Fixtures are regenerated weekly")
    (tmp_path / "archive").mkdir()
    grove = orchard.rename(tmp_path / "archive/grove")
    assert list(briefed(at(vault, grove))) == ["Fixtures are regenerated weekly"]
    orchard.mkdir()
    git(orchard, "init")
    git(orchard, "commit", "--allow-empty", "-m", "Something else")
    assert briefed(at(vault, orchard)) == {}


def test_a_moved_plain_folder_is_offered_one_command_to_relink(vault, tmp_path):
    (tmp_path / "old/notes").mkdir(parents=True)
    at(vault, tmp_path / "old/notes").remember("Fixtures are regenerated weekly")
    moved = (tmp_path / "old").rename(tmp_path / "new") / "notes"
    assert "memvault project merge new/notes notes" in at(vault, moved).context()["text"]
    vault.cli("project", "merge", "new/notes", "notes")
    text = at(vault, moved).context()["text"]
    assert "regenerated weekly" in text
    assert "merge" not in text


def test_spellings_of_one_remote_are_one_project_and_its_password_is_dropped(vault, repository):
    remotes = ["git@Example.org:team/app.git", "https://me:hunter2@example.org/team/app/"]
    folders = [repository(f"clone{n}", remote) for n, remote in enumerate(remotes)]
    assert project_of(vault, folders[0]) == project_of(vault, folders[1])
    assert "hunter2" not in str(vault.owner.call("project.list"))


def test_a_fork_with_its_own_remote_is_its_own_project(vault, repository, git, tmp_path):
    template = repository("template", "https://example.org/team/template")
    git(tmp_path, "clone", template, "fork")
    git(tmp_path / "fork", "remote", "set-url", "origin", "https://example.org/other/fork")
    assert project_of(vault, template) != project_of(vault, tmp_path / "fork")


def test_a_folder_keeps_its_project_as_it_gains_a_history_and_a_remote(vault, git, tmp_path):
    folder = tmp_path / "young"
    folder.mkdir()
    names = {project_of(vault, folder)}
    for step in (
        ["init"],
        ["commit", "--allow-empty", "-m", "First"],
        ["remote", "add", "origin", "https://example.org/a/young"],
        ["remote", "set-url", "origin", "https://example.org/b/renamed"],
    ):
        git(folder, *step)
        names.add(project_of(vault, folder))
    assert names == {"young"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_marker_names_the_project(vault, repository, encoding):
    folder = repository("app")
    (folder / ".memvault-project").write_text("\r\nKäfer \r\n", encoding=encoding)
    assert project_of(vault, folder / "src") == "Käfer"


def test_the_home_folder_and_the_root_have_no_project(vault):
    assert project_of(vault, vault.user_home) is None
    assert project_of(vault, "/") is None


def test_renaming_carries_records_folders_grants_and_open_connections(vault, repository):
    folder = repository("kite")
    vault.add_agent("ada", projects=["kite"])
    ada = at(vault, folder)
    ada.remember("The string is tangled")
    vault.cli("project", "rename", "kite", "glider")
    assert ada.recall("string")[0]["project"] == "glider"
    assert [each["name"] for each in vault.cli("project", "list")["items"]] == ["glider"]
    assert vault.owner.call("check")["ok"]


def test_renaming_never_merges_by_accident(vault):
    for name in ("kite", "glider"):
        vault.as_owner(name).hello()
    assert (
        refusal(vault.owner.call, "project.rename", project="kite", to="glider").code == "invalid"
    )
    assert refusal(vault.owner.call, "project.merge", project="x", to="kite").code == "not_found"


def test_a_submodule_is_part_of_its_repository_and_a_nested_clone_is_not(vault, repository, git):
    shop, library = repository("shop"), repository("library")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/library")
    assert project_of(vault, shop / "vendor" / "library") == "shop"
    assert project_of(vault, repository("shop/spike")) == "spike"


def test_a_subfolder_is_part_of_a_plain_project_but_not_of_a_folder_of_projects(vault, tmp_path):
    def started_in(name, *files):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        for file in files:
            (tmp_path / name / file).touch()
        return project_of(vault, tmp_path / name)

    assert started_in("thesis") == started_in("thesis/chapters/one") == "thesis"
    assert started_in("thesis/tool", "pyproject.toml") == "tool"
    assert started_in("app", "package.json") == started_in("app/web", "package.json") == "app"
    assert (started_in("Documents"), started_in("Documents/taxes")) == ("Documents", "taxes")


@pytest.mark.parametrize(
    "place", ["shop-refunds", "refunds", "shop.worktrees/a", ".codex/worktrees/3f2a/shop"]
)
def test_a_removed_worktree_is_still_its_repositorys(vault, repository, git, tmp_path, place):
    shop = repository("shop")
    assert project_of(vault, shop) == "shop"
    git(shop, "worktree", "add", "-b", "feature/refunds", tmp_path / place)
    git(shop, "worktree", "remove", tmp_path / place)
    assert project_of(vault, tmp_path / place / "src") == "shop"
    assert project_of(vault, tmp_path / "shop-admin") == "shop-admin"


def test_a_relative_folder_is_the_working_folders_project(vault, repository, monkeypatch):
    monkeypatch.chdir(repository("shop") / "src")
    assert [vault.agent("ada", here).hello()["project"] for here in (".", "..")] == ["shop"] * 2


def test_an_excluded_folder_covers_all_below_it(vault, repository, git, tmp_path):
    known, new = repository("acme/api"), repository("acme/deep/web")
    git(known, "worktree", "add", tmp_path / "hotfix")
    (tmp_path / "shortcut").symlink_to(new)
    (new / "src" / ".memvault-project").write_text("marked")
    already_open = at(vault, known)
    already_open.hello()
    vault.owner.call("project.exclude", project=str(tmp_path / "acme"))

    places = (new, new / "src", tmp_path / "acme/notes", tmp_path / "hotfix", tmp_path / "shortcut")
    for agent in (already_open, vault.agent("ada", "api"), *(at(vault, place) for place in places)):
        assert refusal(agent.remember, "The merger is in May").code == "paused"
    assert vault.records() == []
    assert {each["name"] for each in vault.owner.call("project.list")["items"]} == {"acme", "api"}
    at(vault, repository("acme-tools")).remember("This one is beside it")
    vault.owner.call("project.include", project="acme")
    already_open.remember("The merger is in May")


def test_excluding_a_subfolder_leaves_the_plain_project_around_it(vault, tmp_path):
    (tmp_path / "thesis" / "interviews" / "2031").mkdir(parents=True)
    thesis = at(vault, tmp_path / "thesis")
    thesis.hello()
    vault.owner.call("project.exclude", project=str(tmp_path / "thesis" / "interviews"))
    assert refusal(at(vault, tmp_path / "thesis/interviews/2031").context).code == "paused"
    assert thesis.remember("Chapter two is drafted")["outcome"] == "created"


def test_a_transcript_from_below_an_excluded_folder_is_not_imported(vault, repository, tmp_path):
    turn = {"type": "user", "uuid": "u", "sessionId": "s", "timestamp": "2025-03-02T10:00:00Z"}
    turn |= {"cwd": str(repository("acme/api")), "message": {"role": "user", "content": "Fix it"}}
    (tmp_path / "s.jsonl").write_text(json.dumps(turn) + "\n")
    vault.owner.call("project.exclude", project=str(tmp_path / "acme"))
    vault.run("import", tmp_path / "s.jsonl", "--yes")
    assert vault.records() == []
    vault.owner.call("project.include", project="acme")
    vault.cli("import", tmp_path / "s.jsonl", "--yes")
    assert [record["project"] for record in vault.records(kind="turn")] == ["api"]
