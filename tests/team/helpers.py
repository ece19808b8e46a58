"""Steps that several of the team tests take."""

import shutil
from dataclasses import replace

from tests.world import World


def copy_team(clones, root):
    """Copy some clones and their remote into `root`, and return the copies of the clones."""
    old_root = clones[0].root
    sample_hooks = shutil.ignore_patterns("*.sample")
    shutil.copytree(old_root, root, symlinks=True, ignore=sample_hooks, dirs_exist_ok=True)

    # Git records the remote by its absolute path, so a copy would push to the original.
    for config in root.glob("*/.git/config"):
        config.write_text(config.read_text().replace(str(old_root), str(root)))

    return tuple(use_knowledge_base(World.at(root).warm, root / clone.kb.name) for clone in clones)


def use_knowledge_base(world, kb):
    """Return the same world, with `pitfalls` working on the knowledge base in the folder `kb`."""
    return replace(world, kb=kb, env=world.env | {"PITFALLS_KB": str(kb)})


def commit_and_pull(clone, pull_flag, code=0):
    """Commit whatever has changed and run a plain `git pull`, which must exit with `code`."""
    clone.kb_git("add", "-A")
    clone.kb_git("commit", "-qm", "Lessons", code=None)  # There may be nothing to commit.
    return clone.run("git", "pull", pull_flag, "--no-edit", cwd=clone.kb, code=code)


def propose(clone):
    """Propose the pending changes, and return the name of the proposal's branch."""
    return clone.pitfalls("propose", "--json").json["branch"]


def squash_merge(reviewer, branch, reworded_key=None, delete_branch=True):
    """Merge a proposal as a site's "Squash and merge" does, perhaps rewording one lesson."""
    reviewer.kb_git("pull", "-q")
    reviewer.kb_git("merge", "--squash", f"origin/{branch}")
    if reworded_key:
        reviewer.pitfalls("update", reworded_key, "--rule", "The reviewer's words.")
    reviewer.commit("Lessons", cwd=reviewer.kb)

    refspecs = ["main"]
    if delete_branch:
        refspecs.append(f":{branch}")
    reviewer.kb_git("push", "-q", "origin", *refspecs)


def read_remote_history(clone):
    """Return every commit on every branch of the remote, with its patch."""
    return clone.git("log", "-p", "--all", cwd=clone.root / "remote.git")


def write_script(world, name, text):
    """Write an executable file under the world's root, and return its path."""
    script = world.write(name, text, world.root)
    script.chmod(0o755)
    return script
