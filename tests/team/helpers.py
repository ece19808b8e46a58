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

    return tuple(use_knowledge_base(World.at(root), root / clone.kb.name) for clone in clones)


def use_knowledge_base(world, kb):
    """Return the same world, with `pitfalls` working on the knowledge base in the folder `kb`."""
    return replace(world, kb=kb, env=world.env | {"PITFALLS_KB": str(kb)})


def pull(clone, how, code=0):
    clone.git("add", "-A", cwd=clone.kb)
    clone.kb_git("commit", "-qm", "Lessons", code=None)
    return clone.run("git", "pull", how, "--no-edit", cwd=clone.kb, code=code)


def squash(reviewer, branch, reword=None, delete=True):
    reviewer.kb_git("pull", "-q")
    reviewer.kb_git("merge", "--squash", f"origin/{branch}")
    if reword:
        reviewer.pitfalls("update", reword, "--rule", "The reviewer's words.")
    reviewer.commit("Lessons", cwd=reviewer.kb)
    reviewer.kb_git("push", "-q", "origin", "main", *[f":{branch}"] * delete)


def propose(world):
    return world.pitfalls("propose", "--json").json["branch"]
