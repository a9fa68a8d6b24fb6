import pytest

from sync.importers.line_changes import changed_lines

OLD = ["Likes tea", "Stand-up is at 09:00", "The van is grey"]


@pytest.mark.parametrize(
    ("new", "pairs"),
    [
        (["Likes tea", "Stand-up is now at 10:30", "The van is grey"], {1: 1}),
        (["Owns a kiln", "The van is green", "Likes tea", "Stand-up is at 09:00"], {1: 2}),
        (["Likes tea", "Clay comes on Tuesdays", "The van is grey"], {}),
        ([*OLD, "The van is green"], {}),
        (OLD[::-1], {}),
    ],
    ids=["edited", "edited and moved", "unrelated", "the old line stays", "reordered"],
)
def test_which_line_rewrites_which(new, pairs):
    assert changed_lines(OLD, [("", text) for text in new]) == pairs


def test_a_shared_heading_does_not_make_lines_alike():
    subject = "The big kiln in the yard"
    assert changed_lines([f"{subject}: cools slowly"], [(subject, f"{subject}: cost a lot")]) == {}
