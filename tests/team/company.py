"""A team's knowledge base with a remote, and projects on machines that have nothing installed."""

from dataclasses import replace

from tests.world import BLOCKS, NPM


def publish_team(world):
    """Give the world's knowledge base two general lessons, and push it."""
    world.add("deps.npm", "Use bun.", "--general", *NPM, *BLOCKS, "--note", "TEAM-NOTE")
    world.add("db.backup", "Back up first.", "--general")
    world.publish()


def open_project(world, name):
    """Return the world of someone who works in a project, and has no other knowledge base."""
    env = {key: value for key, value in world.env.items() if key != "PITFALLS_KB"}
    return replace(world, project=world.root / name, kb=world.root / name / ".lessons", env=env)


def follow(world, name):
    """Make a project that follows the team, and commit that."""
    if not (world.root / name).exists():
        world.repo(name)
    project = open_project(world, name)
    project.pitfalls("init", "--no-hooks", "--team", world.root / "remote.git")
    project.commit()
    return project


def clone_project(project, name):
    project.git("clone", "-q", project.project, project.root / name)
    return open_project(project, name)


def change_at_team(team, *args):
    """Run a command on the team's general layer, and push the result."""
    team.pitfalls("sync")
    team.pitfalls(*args, "--general")
    team.pitfalls("sync", "--push")


def review(team, branch, *edit):
    """Squash a proposal into the team's branch, after any edit by the reviewer."""
    team.pitfalls("sync")
    team.kb_git("merge", "--squash", f"origin/{branch}")
    if edit:
        team.pitfalls(*edit, "--general")
    team.commit("Lessons", cwd=team.kb)
    team.kb_git("push", "-q", "origin", "main")
