"""The moments at which a change is judged."""

KEY = "a.rule"


def before_the_commit(agent):
    world = agent.world
    fired = {
        "stop": KEY in agent.stop().block,
        "check": KEY in world.pitfalls("check", code=None).out.replace(f"excused {KEY}", ""),
        "review": KEY in world.pitfalls("review", code=None).out,
    }
    agent.prompt("Now commit it")
    fired["agent's commit"] = KEY in agent.shell("git add -A && git commit -m Work").block
    world.git("add", "-A")
    fired["check --staged"] = world.pitfalls("check", "--staged", code=None).code == 1
    fired["pre-commit"] = world.pitfalls("git-hook", "pre-commit", code=None).code == 1
    return fired


def after_the_commit(agent):
    return {
        "agent's push": KEY in agent.shell("git push origin work").block,
        "pull request": KEY in agent.shell("gh pr create --fill").block,
        "pre-push": agent.world.run("git", "push", "origin", "work", code=None).code == 1,
    }


def in_ci(world):
    return {
        "--base": world.pitfalls("check", "--base", "main", code=None).code == 1,
        "--range": world.pitfalls("check", "--range", "main..HEAD", code=None).code == 1,
    }
