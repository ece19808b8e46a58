"""Our Git hooks where husky, lefthook, pre-commit or a shared folder manages the hooks."""

import re

import pytest
import yaml

from tests.agents.setup.git_examples import GITMOJI, OWN_HOOK, add_remote, require_before_push
from tests.world import BLOCKS, ROOT

PRE_COMMIT_MANIFEST = ROOT / ".pre-commit-hooks.yaml"


def use_husky(world):
    """Write what husky 9 writes at each install."""
    world.git("config", "core.hooksPath", ".husky/_")
    world.write(".husky/_/.gitignore", "*")
    dispatcher = 's=$(dirname "$0")/../$(basename "$0")\n[ ! -f "$s" ] || sh -e "$s" "$@"\n'
    world.write(".husky/_/h", dispatcher)
    for name in "pre-commit", "commit-msg", "pre-push":
        world.write(f".husky/_/{name}", '#!/bin/sh\n. "$(dirname "$0")/h"\n').chmod(0o755)


def use_committed_hooks_folder(world):
    world.write(".githooks/pre-commit", "#!/bin/sh\n").chmod(0o755)
    world.commit()
    world.git("config", "core.hooksPath", ".githooks")


def use_global_hooks_folder(world):
    world.git("config", "--global", "core.hooksPath", world.home / "hooks")


@pytest.mark.parametrize(
    "use_manager", [use_husky, use_committed_hooks_folder, use_global_hooks_folder]
)
def test_where_something_else_manages_the_hooks_install_prints_lines_that_work(
    world, protected_billing, use_manager
):
    use_manager(world)
    status_before = world.git("status", "--porcelain", "--ignored")

    refusal = world.pitfalls("install", "git", code=2).err
    assert world.git("status", "--porcelain", "--ignored") == status_before

    additions = re.findall(r"(?m)^To (.*):\n  (.*)$", refusal)
    assert len(additions) == 3
    for file, line in additions:
        world.write(file, f"#!/bin/sh\n{line}\n").chmod(0o755)

    # The lines do not stop a teammate who has not run `install git`.
    world.write("billing/tax.py", "x")
    world.commit()

    world.pitfalls("install", "git")
    world.pitfalls("doctor")
    world.write("billing/tax.py", "y")
    assert "billing.frozen" in world.commit(code=1).err

    unrelated_repo = world.repo("hobby")
    assert "No knowledge" not in world.commit(cwd=unrelated_repo).err


@pytest.mark.parametrize("settings_file", ["lefthook.yml", "lefthook.jsonc"])
def test_with_lefthook_install_prints_the_settings_to_add(world, settings_file):
    world.write(settings_file, "")

    refusal = world.pitfalls("install", "git", code=2).err

    indented_lines = re.findall(r"(?m)^  (.*)$", refusal)
    settings = yaml.safe_load("\n".join(indented_lines))
    commit_msg = settings["commit-msg"]["commands"]["pitfalls"]
    assert "git-hook commit-msg '{1}'" in commit_msg["run"]
    pre_push = settings["pre-push"]["commands"]["pitfalls"]
    assert pre_push["files"]
    assert pre_push["run"].endswith("# {files}")


def read_our_pre_commit_hooks():
    """Return the hooks of our manifest, set to run the code under test and install nothing."""
    hooks = yaml.safe_load(PRE_COMMIT_MANIFEST.read_text())
    return [hook | {"language": "system"} for hook in hooks]


def configure_pre_commit(world, hooks):
    settings = {"repos": [{"repo": "local", "hooks": hooks}]}
    world.write(".pre-commit-config.yaml", yaml.dump(settings))


def test_our_manifest_is_valid_and_stops_commits_under_pre_commit(world, protected_billing):
    world.run("pre-commit", "validate-manifest", PRE_COMMIT_MANIFEST)

    world.add("git.gitmoji", "Start with a gitmoji.", *GITMOJI, *BLOCKS)
    configure_pre_commit(world, read_our_pre_commit_hooks())
    world.run("pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg")

    assert "git.gitmoji" in world.commit("Plain", code=1).err
    world.commit("🎉 Begin")

    world.write("billing/tax.py", "x")
    assert "billing.frozen" in world.commit("🐛 Tax", code=1).err


@pytest.mark.parametrize("installed_first", ["pitfalls", "pre-commit"])
def test_our_hooks_and_pre_commits_both_run_whichever_was_installed_first(
    world, protected_billing, installed_first
):
    world.write(".git/hooks/pre-commit", OWN_HOOK).chmod(0o755)
    their_hook = {"id": "a", "name": "theirs", "entry": "true", "language": "system"}
    configure_pre_commit(world, [their_hook])

    if installed_first == "pitfalls":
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


def test_under_pre_commit_a_push_is_checked_by_branch_and_a_stash_does_not_undo_verify(world):
    require_before_push(world, "git push origin main", "true")
    pre_push_hook = read_our_pre_commit_hooks()[-1]
    configure_pre_commit(world, [pre_push_hook])
    world.write("README", "x")
    world.commit()
    world.run("pre-commit", "install", "-t", "pre-push")
    add_remote(world)

    assert "ci.check" in world.run("git", "push", "origin", "main", code=1).text

    # pre-commit stashes this change while its hooks run, so they see other files than `verify` did.
    world.write("README", "a draft")
    world.pitfalls("verify", "--", "true")
    world.git("push", "origin", "main")
