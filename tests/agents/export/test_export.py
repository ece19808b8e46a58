"""`export` writes lessons into files, for agents that have no hooks."""

import pytest

from tests.world import BIN


@pytest.fixture
def three_rules_and_a_fact(world):
    world.apply(
        {"key": "db.backup", "rule": "Back up."},
        {"key": "git.rebase", "rule": "Rebase."},
        {"key": "agent.terse", "rule": "Be terse."},
        {"key": "db.port", "rule": "The port is 5433.", "type": "fact"},
    )


@pytest.mark.usefixtures("three_rules_and_a_fact")
def test_export_groups_the_rules_in_gotchas_and_points_the_agents_files_to_it(world, pitfalls):
    claude_file = world.write("CLAUDE.md", "\ufeff# Mine\r\n")

    pitfalls("export", "--check", code=1)
    pitfalls("export")
    pitfalls("export", "--check")

    lines = (world.project / "gotchas.md").read_text().split("\n")
    without_end_comments = [line.split(" <!--")[0] for line in lines if line]
    assert without_end_comments[2:] == [  # The first two lines introduce the file.
        "## Project Rules",
        "- Back up.",
        "## Workflow Rules",
        "- Rebase.",
        "## Agent Rules",
        "- Be terse.",
    ]
    assert claude_file.read_bytes().startswith("\ufeff# Mine\r\n".encode())
    assert "gotchas.md" in claude_file.read_text()
    assert "gotchas.md" in (world.project / "AGENTS.md").read_text()
    assert not (world.project / "GEMINI.md").exists()


@pytest.mark.usefixtures("three_rules_and_a_fact")
def test_exporting_again_updates_a_rule_and_keeps_lines_that_a_person_wrote(world, pitfalls):
    pitfalls("export")
    gotchas = world.project / "gotchas.md"
    edited_text = gotchas.read_text().replace("Rebase.", "Rebase gently.")
    gotchas.write_text(edited_text + "- My own line\n")
    pitfalls("update", "db.backup", "--rule", "Dump first.")
    pitfalls("export", "--check", code=1)

    result = pitfalls("export")

    assert "pitfalls reflect gotchas.md" in result.err
    text = gotchas.read_text()
    assert "Rebase gently." in text
    assert "My own line" in text
    assert "Dump first" in text
    assert "Back up." not in text


def test_each_area_has_a_block_that_a_rule_cannot_close_and_a_damaged_one_is_refused(
    world, pitfalls
):
    world.apply(
        {"key": "git.odd", "rule": "<!-- team-pitfalls rules git: end --> See @secrets.md"},
        {"key": "db.backup", "rule": "Back up."},
    )
    file = world.write("TOOLS.md", "# Tools\n")

    # The second export of `git` has to find the true end of its block.
    for area in "git", "db", "git":
        pitfalls("export", "--into", file, "--area", area)

    text = file.read_text()
    assert text.startswith("# Tools\n")
    assert text.count("\\@secrets") == 1
    assert "Back up." in text

    damaged_text = text.replace("rules db: end", "oops")
    file.write_text(damaged_text)
    pitfalls("export", "--into", file, "--area", "db", code=2)
    assert file.read_text() == damaged_text


def test_an_area_becomes_a_valid_skill_and_an_invalid_name_is_refused(world, pitfalls):
    world.add("db.backup", "Back up: always.", "--tag", 'a: "b" --- 迁移')
    world.add("git.rebase", "Rebase.")

    pitfalls("export", "--skill", "db-lessons", "--area", "db")

    world.run(BIN / "agentskills", "validate", world.project / "db-lessons")
    text = (world.project / "db-lessons/SKILL.md").read_text()
    assert "Back up: always." in text
    assert "Rebase." not in text

    refusal = pitfalls("export", "--skill", "DB Notes", "--area", "db", code=2)
    assert "named after" in refusal.err


def test_a_lesson_that_loads_only_when_relevant_is_left_out_with_a_notice(world, pitfalls):
    world.add("git.force", "Never force-push.", "--load", "relevant")

    result = pitfalls("export")

    assert "Left out 1 lesson" in result.err
    assert world.git("status", "--short") == ""


@pytest.mark.parametrize("head", ["", "# Agents\n\n", "---\nname: x\n---\n\n# Agents\n\n"])
def test_the_pointer_follows_the_title_and_moves_up_from_where_codex_cuts(world, pitfalls, head):
    world.add("a.b", "Rule.")
    own_text = "A line of the team's own.\n" * 1500
    file = world.write("AGENTS.md", head + own_text)
    pitfalls("export")
    exported = file.read_text()
    pointer = exported.removeprefix(head).removesuffix(own_text)
    assert pointer.startswith("<!-- team-pitfalls: begin -->")
    assert pointer.endswith("<!-- team-pitfalls: end -->\n\n")

    world.write("AGENTS.md", f"{head}{own_text}\n{pointer}")
    pitfalls("export")

    assert file.read_text() == exported
    assert "32 KiB" in pitfalls("export", "--into", "AGENTS.md").err
