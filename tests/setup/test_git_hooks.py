import re

import pytest
import yaml

from tests.world import BIN, BLOCKS, ROOT, path_check

GITMOJI = "--require-message", r"^(:\w+:|\p{So})", "--catches", "Fix it", "--allows", "🐛 Fix it"
OWN = '#!/bin/sh\necho "$(basename "$0") $(cat)" >> "$HOME/ran"\ntest ! -e "$HOME/veto"\n'


@pytest.fixture
def frozen(world):
    world.add("billing.frozen", "Leave billing.", *path_check("billing/**", "billing/a"), *BLOCKS)


def with_remote(world):
    world.git("init", "-q", "--bare", world.root / "shop.git")
    world.git("remote", "add", "origin", world.root / "shop.git")


def test_a_protected_path_stops_even_the_first_commit_until_a_person_passes_it(world, frozen):
    world.pitfalls("install", "git")
    world.write("billing/tax.py", "x")
    assert "billing.frozen" in world.commit(code=1, env={"PITFALLS_KB": None}).err
    world.commit(env={"PITFALLS_SKIP": "billing.frozen"})
    world.pitfalls("doctor")


def test_home_paths_and_titles_are_checked_at_commit(world):
    text = "--forbid-text", "/(home|Users)/", "--catches", "/home/dev", "--allows", "~/dev"
    world.add("docs.paths", "No home paths.", "--path", "README.md", *text, *BLOCKS)
    world.add("git.gitmoji", "Start with a gitmoji.", *GITMOJI, *BLOCKS)
    world.pitfalls("install", "git")
    world.write("README.md", "Title\nSee /Users/dev/app\n")
    assert "README.md:2" in world.commit("📝 Docs", code=1).err
    world.write("README.md", "See ~/app\n")
    assert "git.gitmoji" in world.commit("Docs", code=1).err
    world.commit("📝 Docs")
    world.git("commit", "--allow-empty", "--fixup", "HEAD")
    world.pitfalls("check", "--range", "HEAD")
    world.pitfalls("check", "--command", "git commit -am Docs", code=1)


def test_a_push_waits_for_make_check(world):
    check = "--before", "git push", "--require", "make check", "--catches", "git push"
    world.add("ci.check", "Check first.", *check, "--allows", "git pull", *BLOCKS)
    world.pitfalls("install", "git")
    world.write("Makefile", "check:\n\t@true\n")
    world.commit()
    with_remote(world)
    assert "verify -- make check" in world.run("git", "push", "origin", "main", code=1).text
    world.pitfalls("verify", "--", "make", "check")
    world.git("push", "origin", "main")


@pytest.mark.parametrize("folder", [".git/hooks", "tools/hooks"])
def test_the_projects_own_hooks_keep_running_and_come_back(world, frozen, folder):
    if folder != ".git/hooks":
        world.git("config", "core.hooksPath", folder)
    for name in "pre-commit", "pre-push":
        world.write(f"{folder}/{name}", OWN).chmod(0o755)
    for _ in range(2):
        world.pitfalls("install", "git")
    assert str(BIN) not in (world.project / folder / "pre-commit").read_text()
    world.commit()
    with_remote(world)
    world.git("push", "origin", "main")
    ran = [line.split()[:2] for line in (world.home / "ran").read_text().splitlines()]
    assert ran == [["pre-commit"], ["pre-push", "refs/heads/main"]]
    world.git("worktree", "add", "-q", linked := world.root / "shop-fix")
    world.write("billing/tax.py", "x", linked)
    assert "billing.frozen" in world.commit(cwd=linked, code=1).err
    world.write("veto", "", world.home)
    world.commit(code=1)
    world.pitfalls("uninstall", "git")
    assert (world.project / folder / "pre-push").read_text() == OWN
    assert not (world.project / folder / "commit-msg").exists()


def test_a_missing_knowledge_base_warns_and_allows(world):
    world.pitfalls("install", "git")
    assert "did not run" in world.commit(env={"PITFALLS_KB": world.home}).err


def test_the_pre_commit_manifest_works_in_pre_commit(world, frozen):
    world.add("git.gitmoji", "Start with a gitmoji.", *GITMOJI, *BLOCKS)
    manifest = ROOT / ".pre-commit-hooks.yaml"
    world.run("pre-commit", "validate-manifest", manifest)
    hooks = [{**hook, "language": "system"} for hook in yaml.safe_load(manifest.read_text())]
    world.write(
        ".pre-commit-config.yaml", yaml.dump({"repos": [{"repo": "local", "hooks": hooks}]})
    )
    world.run("pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg")
    assert "git.gitmoji" in world.commit("Plain", code=1).err
    world.commit("🎉 Begin")
    world.write("billing/tax.py", "x")
    assert "billing.frozen" in world.commit("🐛 Tax", code=1).err


def husky(world):
    """What husky 9 writes at each install."""
    world.git("config", "core.hooksPath", ".husky/_")
    world.write(".husky/_/.gitignore", "*")
    dispatch = 's=$(dirname "$0")/../$(basename "$0")\n[ ! -f "$s" ] || sh -e "$s" "$@"\n'
    world.write(".husky/_/h", dispatch)
    for name in "pre-commit", "commit-msg", "pre-push":
        world.write(f".husky/_/{name}", '#!/bin/sh\n. "$(dirname "$0")/h"\n').chmod(0o755)


def tracked_folder(world):
    world.write(".githooks/pre-commit", "#!/bin/sh\n").chmod(0o755)
    world.commit()
    world.git("config", "core.hooksPath", ".githooks")


def users_folder(world):
    world.git("config", "--global", "core.hooksPath", world.home / "hooks")


@pytest.mark.parametrize("manager", [husky, tracked_folder, users_folder])
def test_where_others_own_the_hooks_we_say_what_to_add_and_that_works(world, frozen, manager):
    manager(world)
    before = world.git("status", "--porcelain", "--ignored")
    said = world.pitfalls("install", "git", code=2).err
    assert world.git("status", "--porcelain", "--ignored") == before
    additions = re.findall(r"(?m)^To (.*):\n  (.*)$", said)
    assert len(additions) == 3
    for file, line in additions:
        world.write(file, f"#!/bin/sh\n{line}\n").chmod(0o755)

    world.write("billing/tax.py", "x")
    world.commit()  # as for a teammate who has not installed
    world.pitfalls("install", "git")
    world.pitfalls("doctor")
    world.write("billing/tax.py", "y")
    assert "billing.frozen" in world.commit(code=1).err
    assert "No knowledge" not in world.commit(cwd=world.repo("hobby")).err


@pytest.mark.parametrize("name", ["lefthook.yml", "lefthook.jsonc"])
def test_with_lefthook_we_say_what_to_add_to_its_settings(world, name):
    world.write(name, "")
    said = world.pitfalls("install", "git", code=2).err
    settings = yaml.safe_load("\n".join(re.findall(r"(?m)^  (.*)$", said)))
    assert "git-hook commit-msg '{1}'" in settings["commit-msg"]["commands"]["pitfalls"]["run"]
    at_a_push = settings["pre-push"]["commands"]["pitfalls"]
    assert at_a_push["files"] and at_a_push["run"].endswith("# {files}")


@pytest.mark.parametrize("harm", ["rm pre-push", "chmod -x pre-commit", "echo > commit-msg"])
def test_doctor_fails_when_a_hook_is_gone_and_install_mends_it(world, harm):
    world.pitfalls("install", "git")
    world.run("sh", "-c", harm, cwd=world.project / ".git/hooks")
    assert "does not run us" in world.pitfalls("doctor", code=1).out
    world.pitfalls("install", "git")
    world.pitfalls("doctor")


def test_gits_config_is_listed_and_taken_out_again(world):
    assert "would set pitfalls.command" in world.pitfalls("install", "git", "--dry-run").out
    world.pitfalls("install", "git")
    world.pitfalls("uninstall", "git")
    assert "pitfalls" not in (world.project / ".git/config").read_text()


@pytest.mark.parametrize("first", ["pitfalls", "pre-commit"])
def test_we_live_beside_pre_commit_whichever_came_first(world, frozen, first):
    world.write(".git/hooks/pre-commit", OWN).chmod(0o755)
    hook = {"id": "a", "name": "theirs", "entry": "true", "language": "system"}
    settings = {"repos": [{"repo": "local", "hooks": [hook]}]}
    world.write(".pre-commit-config.yaml", yaml.dump(settings))
    if first == "pitfalls":
        world.pitfalls("install", "git")
    world.run("pre-commit", "install")
    world.pitfalls("install", "git")
    world.pitfalls("doctor")
    assert "theirs" in world.commit().err
    assert (world.home / "ran").read_text().split() == ["pre-commit"]
    world.write("billing/tax.py", "x")
    assert "billing.frozen" in world.commit(code=1).err
    world.pitfalls("uninstall", "git")
    assert "theirs" in world.commit().err


def test_a_push_under_pre_commit_is_judged_by_its_branch_and_outlives_the_stash(world):
    check = "--before", "git push origin main", "--require", "true", "--allows", "ls"
    world.add("ci.check", "Check first.", *check, "--catches", "git push origin main", *BLOCKS)
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    settings = {"repos": [{"repo": "local", "hooks": [hooks[-1] | {"language": "system"}]}]}
    world.write(".pre-commit-config.yaml", yaml.dump(settings))
    world.write("README", "x")
    world.commit()
    world.run("pre-commit", "install", "-t", "pre-push")
    with_remote(world)
    assert "ci.check" in world.run("git", "push", "origin", "main", code=1).text
    world.write("README", "a draft")
    world.pitfalls("verify", "--", "true")
    world.git("push", "origin", "main")


def test_a_branch_that_is_older_than_the_lessons_hears_nothing(world):
    del world.env["PITFALLS_KB"]
    world.commit()
    world.git("switch", "-qc", "lessons")
    world.pitfalls("init")
    world.pitfalls("install", "git")
    world.commit()
    world.git("switch", "-q", "main")
    world.write("a.txt", "a")
    assert world.commit().text == ""
