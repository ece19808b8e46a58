"""Scoped rules, for agents that have no hooks."""

import pytest


@pytest.mark.parametrize(
    ("editor", "files", "scope"),
    [
        ("cursor", ".cursor/rules/*.mdc", "globs: db/**,**/*.sql\n"),
        ("copilot", ".github/instructions/*.instructions.md", 'applyTo: "db/**,**/*.sql"\n'),
    ],
)
def test_an_editor_gets_a_file_for_each_scope_and_check_covers_them(world, editor, files, scope):
    world.add("style.brief", "Be brief.")
    world.add("db.backup", "Back up first.", "--path", "db/**", "--path", "*.sql")
    world.pitfalls("export", "--for", editor, "--check", code=1)
    world.pitfalls("export", "--for", editor)
    world.pitfalls("export", "--for", editor, "--check")
    plain, scoped = sorted((file.read_text() for file in world.project.glob(files)), key=len)
    assert "Be brief." in plain and "Back up" not in plain
    assert scope in scoped and "Back up first." in scoped

    world.pitfalls("retire", "db.backup", "--reason", "Gone.")
    world.pitfalls("export", "--for", editor, "--check", code=1)
    world.pitfalls("export", "--for", editor)
    assert len(list(world.project.glob(files))) == 1


def test_gotchas_has_the_scoped_rules_with_their_paths(world):
    world.add("db.backup", "Back up first.", "--path", "db/**")
    world.pitfalls("export")
    text = (world.project / "gotchas.md").read_text()
    assert "Back up first." in text and "db/**" in text
