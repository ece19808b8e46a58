"""How `export` writes the rules that apply only to some paths."""

import pytest


@pytest.mark.parametrize(
    ("editor", "rule_files_glob", "scope_line"),
    [
        pytest.param("cursor", ".cursor/rules/*.mdc", "globs: db/**,**/*.sql\n", id="cursor"),
        pytest.param(
            "copilot",
            ".github/instructions/*.instructions.md",
            'applyTo: "db/**,**/*.sql"\n',
            id="copilot",
        ),
    ],
)
def test_an_editor_gets_a_file_for_each_set_of_paths_and_check_notices_a_stale_one(
    world, pitfalls, editor, rule_files_glob, scope_line
):
    world.add("style.brief", "Be brief.")
    world.add("db.backup", "Back up first.", "--path", "db/**", "--path", "*.sql")

    pitfalls("export", "--for", editor, "--check", code=1)
    pitfalls("export", "--for", editor)
    pitfalls("export", "--for", editor, "--check")

    texts = [file.read_text() for file in world.project.glob(rule_files_glob)]
    unscoped_text, scoped_text = sorted(texts, key=len)
    assert "Be brief." in unscoped_text
    assert "Back up" not in unscoped_text
    assert scope_line in scoped_text
    assert "Back up first." in scoped_text

    pitfalls("retire", "db.backup", "--reason", "Gone.")
    pitfalls("export", "--for", editor, "--check", code=1)
    pitfalls("export", "--for", editor)

    remaining_files = list(world.project.glob(rule_files_glob))
    assert len(remaining_files) == 1


def test_gotchas_lists_a_scoped_rule_with_its_paths(world, pitfalls):
    world.add("db.backup", "Back up first.", "--path", "db/**")

    pitfalls("export")

    text = (world.project / "gotchas.md").read_text()
    assert "Back up first." in text
    assert "db/**" in text
