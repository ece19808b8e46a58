"""The moments at which a change on the branch `work` is judged.

Each `judge_` function goes through some moments, and maps their names to whether the lesson fired.
"""

KEY = "a.rule"


def judge_before_commit(agent):
    """Judge uncommitted work, from the end of the agent's turn to Git's pre-commit hook."""
    world = agent.world
    fired = {}

    fired["stop"] = KEY in agent.stop().block
    report = world.pitfalls("check", code=None).out
    fired["check"] = KEY in report.replace(f"excused {KEY}", "")
    fired["review"] = KEY in world.pitfalls("review", code=None).out

    agent.prompt("Now commit it")
    fired["agent's commit"] = KEY in agent.shell("git add -A && git commit -m Work").block

    world.git("add", "-A")
    fired["check --staged"] = _finds_violation(world, "check", "--staged")
    fired["pre-commit"] = _finds_violation(world, "git-hook", "pre-commit")
    return fired


def judge_after_commit(agent):
    """Judge committed work as it leaves the machine. If nothing objects, it is pushed."""
    return {
        "agent's push": KEY in agent.shell("git push origin work").block,
        "pull request": KEY in agent.shell("gh pr create --fill").block,
        "pre-push": _is_push_refused(agent.world),
    }


def judge_in_ci(world):
    """Judge the branch as a whole (`--base`), and commit by commit (`--range`)."""
    return {
        "--base": _finds_violation(world, "check", "--base", "main"),
        "--range": _finds_violation(world, "check", "--range", "main..HEAD"),
    }


def _finds_violation(world, *args):
    exit_code = world.pitfalls(*args, code=None).code
    assert exit_code in (0, 1), f"{args} could not judge"
    return exit_code == 1


def _is_push_refused(world):
    push = world.run("git", "push", "origin", "work", code=None)
    return push.code == 1
