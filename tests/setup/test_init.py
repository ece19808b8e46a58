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
