"""Rule files go to their own project with their paths, and notes stay out of briefings."""

import pytest

from sync.importers import run
from tests.sync.importers.support import Found, chat, write, zipped


@pytest.fixture
def repository(tmp_path):
    write(tmp_path / "shop/.git/HEAD", "")
    return tmp_path / "shop"


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        ("AGENTS.md", "", ()),
        ("GEMINI.md", "", ()),
        (".cursorrules", "", ()),
        (".clinerules", "", ()),
        (".claude/CLAUDE.md", "", ()),
        (".github/copilot-instructions.md", "", ()),
        ("web/[id]/AGENTS.md", "", ("web/[[]id]/**",)),
        (".cursor/rules/a.mdc", "globs: *.ts, src/*.{js,jsx}", ("*.ts", "src/*.{js,jsx}")),
        (".cursor/rules/a.mdc", 'description: a: b\nglobs: ["*.ts", "*.js"]', ("*.ts", "*.js")),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ()),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: false", ()),
        ("web/.cursor/rules/b/a.mdc", "globs: *.ts", ("web/**/*.ts",)),
        (".github/instructions/a.instructions.md", "name: A\ndescription: B\napplyTo: '**'", ()),
        (
            ".github/instructions/a.instructions.md",
            'applyTo: "**/*.py,db/**"',
            ("**/*.py", "db/**"),
        ),
        (".claude/rules/a.md", "paths:\n  - **/*.py\n  - db/**", ("**/*.py", "db/**")),
        (".clinerules/a.md", 'paths:\n  - "db/**"', ("db/**",)),
    ],
)
def test_a_rule_keeps_its_project_file_and_paths(repository, name, front, paths):
    front = front and f"---\n{front}\n---\n"
    path = write(repository / name, f"{front}# Project rules\n- Lint first.\n- Never push.\n")
    write(repository / "README.md", "HIDDEN")
    write(repository / ".github/ISSUE_TEMPLATE/bug.md", "HIDDEN")
    for found in (Found(path), Found(repository)):
        assert found.texts == ["Lint first.", "Never push."]
        assert [item.kind for item in found.items] == ["instruction", "constraint"]
        assert {(item.project, item.rule_file, item.on_path) for item in found.items} == {
            (str(repository), name, paths)
        }


def test_rules_in_a_clients_own_folder_hold_everywhere(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path / ".git/HEAD", "")
    (item,) = Found(write(tmp_path / ".gemini/GEMINI.md", "- Lint first.")).items
    assert (item.project, item.rule_file) == (None, "~/.gemini/GEMINI.md")


@pytest.mark.parametrize(
    "text",
    [
        "Code style\n- Use tabs\n- Sort imports",
        "## Code style\nUse tabs\nSort imports",
        "This file provides guidance to Claude Code (claude.ai/code) when working here.\n\n"
        "## Code style\n- Use tabs\n- Sort imports",
        "````instructions\n---\napplyTo: x\n---\n## Code style\n- Use tabs\n- Sort imports\n````",
    ],
)
def test_a_heading_or_a_fence_is_no_rule(repository, text):
    found = Found(write(repository / ".cursorrules", text))
    assert found.texts == ["Code style: Use tabs", "Code style: Sort imports"]


def test_a_memory_bank_gives_facts_and_its_next_steps_as_tasks(repository):
    text = "# Active Context\n## Stack\n- Flask\n## Next Steps\n1. Add refunds\n- [x] Add tax"
    found = Found(write(repository / "memory-bank/activeContext.md", text).parent)
    assert [item.kind for item in found.items] == ["fact", "task", "milestone"]
    assert found.texts[1] == "Add refunds"
    assert {item.project for item in found.items} == {str(repository)}


def test_the_same_line_holds_for_each_folder_and_follows_its_paths(shared_vault, repository):
    def take():
        foretold = run.preview(shared_vault.owner, [repository], run.Options()).added
        report = run.run(shared_vault.owner, [repository], run.Options(confirm=True))
        assert report.added == foretold
        return report.added

    def rules():
        details = (rule["details"] for rule in shared_vault.records(status="confirmed"))
        return sorted((d["rule_file"], d["import"]["position"], d.get("on_path")) for d in details)

    write(repository / "api/AGENTS.md", "- Lint first.")
    write(repository / "web/AGENTS.md", "- Use tabs.\n- Lint first.")
    write(repository / "a.mdc", "---\nglobs: *.ts\n---\n- Be strict.")
    assert (take(), take()) == (4, 0)
    write(repository / "a.mdc", "---\nglobs: *.js\n---\n- Be strict.")
    assert take() == 1
    assert rules() == [
        ("a.mdc", 0, ["*.js"]),
        ("api/AGENTS.md", 0, ["api/**"]),
        ("web/AGENTS.md", 0, ["web/**"]),
        ("web/AGENTS.md", 1, ["web/**"]),
    ]


def test_obsidians_notes_keep_their_titles_and_lose_their_embeds(tmp_path):
    write(tmp_path / ".obsidian/app.json", "{}")
    write(tmp_path / "Templates/Film.md", "- HIDDEN")
    write(tmp_path / "Films.md", "![[Films.base]]\n\n```dataview\nLIST\n```\n%% HIDDEN %%")
    write(tmp_path / "Identity.md", "Never lend it to [[People/Ana|Ana]]. ![](a.png) ^a1b2c3")
    (item,) = Found(tmp_path).items
    assert (item.text, item.kind, item.is_note) == ("Identity: Never lend it to Ana.", "fact", True)


def test_openclaws_candidates_are_no_memories(tmp_path):
    text = (
        "- Candidate: HIDDEN - confidence: 0.00 - status: staged\n"
        "- Candidate: HIDDEN\n  - confidence: 0.58\n  - recalls: 0\n"
        "- Candidate: Ana, for the job\n- Owns a van [score=0.81 recalls=3]"
    )
    found = Found(write(tmp_path / "MEMORY.md", text))
    assert found.texts == ["Candidate: Ana, for the job", "Owns a van"]


def test_a_privacy_portal_export_gives_only_its_conversations(tmp_path):
    chats = {"conversations-000.json": [chat("a", "Hello")], "file-1.md": "- HIDDEN"}
    activity = {"Conversations__1-chatgpt-0001.zip": chats, "Files__1.zip": {"cv.md": "- HIDDEN"}}
    export = {
        f"User Online Activity/{name}": zipped(tmp_path / "part", members).read_bytes()
        for name, members in activity.items()
    }
    export |= {"Financial/a.csv": "text\nHIDDEN", "User Profile/a.txt": "HIDDEN"}
    assert Found(zipped(tmp_path / "export.zip", export)).texts == ["Hello"]


def test_a_letta_persona_is_its_agents_alone(tmp_path):
    system = tmp_path / "agents/potter/memory/system"
    write(system / "persona.md", "---\ndescription: Who I am\n---\nI am patient.")
    write(system / "human.md", "Throws left-handed.")
    assert [(item.kind, item.for_agent) for item in Found(system).items] == [
        ("personal", None),
        ("identity", "potter"),
    ]
