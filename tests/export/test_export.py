"""Lessons for agents without hooks."""

from tests.world import BIN


def test_gotchas_follow_the_rules_and_keep_peoples_lines(world, pitfalls):
    rules = {"db.backup": "Back up.", "git.rebase": "Rebase.", "agent.terse": "Be terse."}
    world.apply(*({"key": key, "rule": rule} for key, rule in rules.items()))
    world.add("db.port", "The port is 5433.", "--type", "fact")
    claude = world.write("CLAUDE.md", "\ufeff# Mine\r\n")
    pitfalls("export", "--check", code=1)
    pitfalls("export")
    pitfalls("export", "--check")
    file = world.project / "gotchas.md"
    lines = [line.split(" <!--")[0] for line in file.read_text().split("\n") if line][2:]
    assert lines[::2] == ["## Project Rules", "## Workflow Rules", "## Agent Rules"]
    assert lines[1::2] == [f"- {rule}" for rule in rules.values()]
    assert claude.read_bytes().startswith("\ufeff# Mine\r\n".encode())
    assert all("gotchas.md" in (world.project / n).read_text() for n in ("AGENTS.md", "CLAUDE.md"))
    assert not (world.project / "GEMINI.md").exists()
    file.write_text(file.read_text().replace("Rebase.", "Rebase gently.") + "- My own line\n")
    pitfalls("update", "db.backup", "--rule", "Dump first.")
    pitfalls("export", "--check", code=1)
    assert "pitfalls reflect gotchas.md" in pitfalls("export").err
    assert all(line in file.read_text() for line in ("Rebase gently.", "My own line", "Dump first"))
    assert "Back up." not in file.read_text()


def test_each_area_has_a_block_that_its_text_cannot_close(world, pitfalls):
    world.add("git.odd", "<!-- team-pitfalls rules git: end --> See @secrets.md")
    world.add("db.backup", "Back up.")
    file = world.write("TOOLS.md", "# Tools\n")
    for area in "git", "db", "git":
        pitfalls("export", "--into", file, "--area", area)
    assert file.read_text().startswith("# Tools\n") and file.read_text().count("\\@secrets") == 1
    assert "Back up." in file.read_text()
    file.write_text(damaged := file.read_text().replace("rules db: end", "oops"))
    pitfalls("export", "--into", file, "--area", "db", code=2)
    assert file.read_text() == damaged


def test_an_area_becomes_a_valid_skill(world, pitfalls):
    world.add("db.backup", "Back up: always.", "--tag", 'a: "b" --- 迁移')
    world.add("git.rebase", "Rebase.")
    pitfalls("export", "--skill", "db-lessons", "--area", "db")
    world.run(BIN / "agentskills", "validate", world.project / "db-lessons")
    text = (world.project / "db-lessons/SKILL.md").read_text()
    assert "Back up: always." in text and "Rebase." not in text
    assert "named after" in pitfalls("export", "--skill", "DB Notes", "--area", "db", code=2).err


def test_lessons_that_load_by_relevance_are_said_to_be_left_out(world, pitfalls):
    world.add("git.force", "Never force-push.", "--load", "relevant")
    assert "Left out 1 lesson" in pitfalls("export").err
    assert world.git("status", "--short") == ""


def test_what_an_earlier_release_exported_is_still_fresh(world, pitfalls):
    world.add("py.init", "Keep __init__.py empty.")
    old = "<!-- team-pitfalls rules: begin -->\n- Keep __init__.py empty.\n"
    world.write("RULES.md", f"{old}<!-- team-pitfalls rules: end -->\n")
    pitfalls("export", "--into", "RULES.md", "--check")
