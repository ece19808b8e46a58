import yaml


def test_a_new_knowledge_base_is_empty_and_lints_clean(world):
    assert world.keys("list", "--all") == []
    assert "0 errors" in world.run("make", "lint-pitfalls", cwd=world.kb).err
    assert "merge-driver" in world.kb_git("config", "merge.pitfalls.driver")


def test_inside_a_project_it_makes_no_repository_and_overwrites_nothing(world, pitfalls):
    world.write("lessons/.gitignore", "mine\n")
    pitfalls("init", "lessons")
    assert not (world.project / "lessons/.git").exists()
    assert (world.project / "lessons/.gitignore").read_text().startswith("mine\n")
    workflow = yaml.safe_load((world.project / ".github/workflows/pitfalls.yml").read_text())
    assert workflow["jobs"]["lint"]["defaults"]["run"]["working-directory"] == "lessons"
    assert "already" in pitfalls("init", "lessons", code=2).err
    world.write("Makefile", "all:\n")
    assert "Makefile exists" in pitfalls("init", ".", code=2).err
    assert not (world.project / "SKILL.md").exists()


def test_it_names_the_lint_command_that_works_in_the_project(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    command = pitfalls("init").err.partition("from here: ")[2].splitlines()[0]
    assert "0 errors" in world.run("sh", "-c", command).err
    world.write(".lessons/references/git.md", "## not a key\n")
    assert "references/git.md:" in world.run("sh", "-c", command, code=2).out


def test_a_general_lesson_in_a_project_is_said_to_stay_there(world, pitfalls):
    world.env["PITFALLS_KB"] = None
    pitfalls("init")
    world.commit()
    general = "add", "git.one", "One.", "--general"
    assert "in this project only" in pitfalls(*general, "--dry-run").out
    assert "reaches no other repository" in pitfalls(*general).err
    assert "reaches no other" in world.apply({"key": "git.two", "repo": None, "rule": "Two."}).err
    assert "reaches no other" not in pitfalls("add", "git.three", "Three.").err
    world.commit()
    report = pitfalls("diff", "HEAD~", "HEAD").out
    assert "in this project only" in report and "every repo" not in report

    pitfalls("install", "claude", "--kb", world.kb)
    assert "reaches no other" not in pitfalls("add", "git.four", "Four.", "--general").err
    assert world.keys(cwd=world.repo("blog")) == ["git.four"]


def test_generated_and_copied_files_are_folded_and_lessons_are_not(world):
    world.add("a.b", "A rule.")
    files = world.kb_git("ls-files", "--others").split()
    for attribute in "linguist-generated", "gitlab-generated":
        rows = world.kb_git("check-attr", attribute, *files).splitlines()
        folded = {row.partition(":")[0] for row in rows if row.endswith(": set")}
        indexes = {"references/INDEX.md", "references/repos/shop/INDEX.md"}
        assert folded == {"SKILL.md", "docs/cookbook.md", "scripts/pitfalls", *indexes}


def test_a_write_keeps_prettier_out_of_an_older_projects_lessons(world):
    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    (guard := world.project / ".lessons/.prettierrc").unlink()
    world.add("a.b", "Keep __init__.py empty.")
    assert "requirePragma: true" in guard.read_text()
