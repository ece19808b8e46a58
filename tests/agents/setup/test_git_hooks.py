"""`install git`: the hooks check commits and pushes, and keep the project's own hooks."""

import pytest

from tests.agents.setup.git_examples import GITMOJI, OWN_HOOK, add_remote, require_before_push
from tests.world import BIN, BLOCKS


def test_a_protected_path_stops_even_the_first_commit_unless_the_lesson_is_skipped(
    world, protected_billing
):
    world.pitfalls("install", "git")
    world.write("billing/tax.py", "x")

    # Here the hook starts cold, as it does for a user.
    assert "billing.frozen" in world.cold.commit(code=1, env={"PITFALLS_KB": None}).err

    world.cold.commit(env={"PITFALLS_SKIP": "billing.frozen"})
    world.pitfalls("doctor")


def test_a_commit_is_checked_for_forbidden_text_and_for_its_title(world):
    check = "--forbid-text", "/(home|Users)/", "--catches", "/home/dev", "--allows", "~/dev"
    world.add("docs.paths", "No home paths.", "--path", "README.md", *check, *BLOCKS)
    world.add("git.gitmoji", "Start with a gitmoji.", *GITMOJI, *BLOCKS)
    world.pitfalls("install", "git")

    world.write("README.md", "Title\nSee /Users/dev/app\n")
    assert "README.md:2" in world.commit("📝 Docs", code=1).err

    world.write("README.md", "See ~/app\n")
    assert "git.gitmoji" in world.commit("Docs", code=1).err
    world.commit("📝 Docs")

    # Git writes the title of a fixup itself, and that passes.
    world.git("commit", "--allow-empty", "--fixup", "HEAD")
    world.pitfalls("check", "--range", "HEAD")

    world.pitfalls("check", "--command", "git commit -am Docs", code=1)


def test_a_push_is_stopped_until_the_required_command_has_passed(world):
    require_before_push(world, "git push", "make check")
    world.pitfalls("install", "git")
    world.write("Makefile", "check:\n\t@true\n")
    world.commit()
    add_remote(world)

    assert "verify -- make check" in world.run("git", "push", "origin", "main", code=1).text

    world.pitfalls("verify", "--", "make", "check")
    world.git("push", "origin", "main")


@pytest.mark.parametrize("folder", [".git/hooks", "tools/hooks"])
def test_the_projects_own_hooks_keep_running_and_uninstall_restores_them(
    world, protected_billing, folder
):
    hooks = world.project / folder
    if folder != ".git/hooks":
        world.git("config", "core.hooksPath", folder)
    for name in "pre-commit", "pre-push":
        world.write(name, OWN_HOOK, hooks).chmod(0o755)

    # The second install must not take our hook for the project's own.
    world.pitfalls("install", "git")
    world.pitfalls("install", "git")
    assert str(BIN) not in (hooks / "pre-commit").read_text()

    world.commit()
    add_remote(world)
    world.git("push", "origin", "main")
    log = (world.home / "ran").read_text().splitlines()
    assert [line.split()[:2] for line in log] == [["pre-commit"], ["pre-push", "refs/heads/main"]]

    worktree = world.root / "shop-fix"
    world.git("worktree", "add", "-q", worktree)
    world.write("billing/tax.py", "x", worktree)
    assert "billing.frozen" in world.commit(cwd=worktree, code=1).err

    world.write("veto", "", world.home)
    world.commit(code=1)

    world.pitfalls("uninstall", "git")
    assert (hooks / "pre-push").read_text() == OWN_HOOK
    assert not (hooks / "commit-msg").exists()


def test_without_a_knowledge_base_a_commit_passes_with_a_warning(world):
    world.pitfalls("install", "git")

    assert "did not run" in world.commit(env={"PITFALLS_KB": world.home}).err


def test_on_a_branch_that_is_older_than_the_lessons_a_commit_prints_nothing(world):
    del world.env["PITFALLS_KB"]
    world.commit()
    world.git("switch", "-qc", "lessons")
    world.pitfalls("init")
    world.pitfalls("install", "git")
    world.commit()

    world.git("switch", "-q", "main")
    world.write("a.txt", "a")

    assert world.commit().text == ""


@pytest.mark.parametrize("damage", ["rm pre-push", "chmod -x pre-commit", "echo > commit-msg"])
def test_doctor_fails_when_a_hook_is_damaged_and_install_repairs_it(world, damage):
    world.pitfalls("install", "git")
    world.run("sh", "-c", damage, cwd=world.project / ".git/hooks")

    assert "does not run us" in world.pitfalls("doctor", code=1).out

    world.pitfalls("install", "git")
    world.pitfalls("doctor")


def test_a_dry_run_lists_our_git_setting_and_uninstall_removes_it(world):
    assert "would set pitfalls.command" in world.pitfalls("install", "git", "--dry-run").out

    world.pitfalls("install", "git")
    world.pitfalls("uninstall", "git")

    assert "pitfalls" not in (world.project / ".git/config").read_text()
