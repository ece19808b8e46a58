"""Each way of changing a file, and each exception, meets each moment of judgment."""

import pytest

from tests.hook.events import Client
from tests.world import BLOCKS, path_check

KEY = "a.rule"
PRINTS = "--catches", "print(1)", "--allows", "log(1)", "--path", "src/**"
CHECKS = {
    "text": ("--forbid-text", r"print\(", *PRINTS),
    "code": ("--forbid-code", "print($$$)", "--lang", "python", *PRINTS),
    "path": path_check("src/**", "src/a"),
}
OLD = "a = 1\nprint('old', a)\n"
NEW = OLD + "print(2)\n"
PYTHON = "python -c 'import sys; open(sys.argv[1], \"a\").write(sys.argv[2] + chr(10))'"


def by_mcp(agent):
    call = {"tool_name": "mcp__files__write", "tool_input": {"file": "src/app.py"}}
    assert not agent.send("PreToolUse", **call).block
    agent.world.write("src/app.py", NEW)
    return agent.send("PostToolUse", **call).context


def by_editor(agent):
    denial = agent.write("src/app.py", NEW).block
    if denial:  # it goes round the denial
        agent.script("echo 'print(2)' >> src/app.py")
    return denial


def by_line(line):
    def change(agent):
        if denial := agent.shell(line).block:
            agent.script(line)
        return denial or agent.run(line).context

    return change


def by_script(line):
    return lambda agent: agent.script(line).context


# How a file is changed, and the kinds of check that this breaks. Each gives what the agent is told.
ALL, PATH, NONE = "text code path", "path", ""
WAYS = {
    "editor": (by_editor, ALL),
    "redirection": (by_line("echo 'print(2)' >> src/app.py"), ALL),
    "sed": (by_line("sed -i.bak 's/a = 1/print(2)/' src/app.py && rm src/app.py.bak"), ALL),
    "interpreter": (by_line(f"{PYTHON} src/app.py 'print(2)'"), ALL),
    "generator": (by_script("mkdir src/made && echo 'print(2)' > src/made/a.py"), ALL),
    "mcp": (by_mcp, ALL),
    "second copy": (by_script("cp src/app.py src/copy.py"), ALL),
    "move into scope": (by_line("git mv tools/debug.py src/"), ALL),
    "move within scope": (by_line("git mv src/app.py src/main.py"), PATH),
    "formatter": (
        by_script("printf 'a = 1\\nprint(\\n  \"old\",\\n  a,\\n)\\n' > src/app.py"),
        PATH,
    ),
    "deletion": (by_script("rm src/app.py"), PATH),
    "out of scope": (by_script("echo 'print(2)' >> tools/debug.py"), NONE),
    "same content": (by_script("cp src/app.py a && mv a src/app.py"), NONE),
}


@pytest.fixture
def agent(world):
    world.write("src/app.py", OLD)
    world.write("tools/debug.py", "print('debug')\n")
    world.commit()
    world.git("init", "-q", "--bare", world.root / "shop.git")
    world.git("remote", "add", "origin", world.root / "shop.git")
    world.git("push", "-q", "origin", "main")
    world.git("switch", "-qc", "work")
    world.pitfalls("install", "git")
    return Client(world, "claude")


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


def commit(world, message="Work"):
    world.git("add", "-A")
    world.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)


def assert_all(fired, expected):
    assert fired == dict.fromkeys(fired, expected)


@pytest.mark.parametrize("kind", CHECKS)
@pytest.mark.parametrize("way", WAYS)
def test_every_moment_gives_the_same_verdict(world, agent, way, kind):
    change, broken_kinds = WAYS[way]
    world.add(KEY, "A rule.", *CHECKS[kind], *BLOCKS)
    agent.prompt("Change it")
    fired = {"call": KEY in change(agent)} | before_the_commit(agent)
    commit(world)
    fired |= after_the_commit(agent) | in_ci(world)

    replay = world.pitfalls("add", "a.again", "Again.", *CHECKS[kind], "--dry-run", "--json")
    commits = [hit["commit"] for hit in replay.json["replay"][0]["hits"]]
    fired["replay"] = world.git("rev-parse", "HEAD") in commits
    assert_all(fired, kind in broken_kinds)


@pytest.mark.parametrize("kind", CHECKS)
@pytest.mark.parametrize("way", ["editor", "interpreter", "mcp"])
def test_what_the_user_allowed_stays_allowed_and_earns_a_trailer(world, agent, way, kind):
    world.add(KEY, "A rule.", *CHECKS[kind], *BLOCKS)
    assert f"Pitfalls-Skip: {KEY}" in agent.prompt(f"ok, allow {KEY}, it is a demo").context
    assert_all({"call": KEY in WAYS[way][0](agent)} | before_the_commit(agent), False)
    commit(world)
    assert_all(after_the_commit(agent), False)
    assert_all(in_ci(world), True)

    agent.run(f"git commit -q --amend -m Work -m 'Pitfalls-Skip: {KEY}'")
    assert_all(in_ci(world), False)

    # A later change is a new breach, even if it is the same line again.
    fired = {"call": KEY in agent.script("echo 'print(2)' >> src/app.py").context}
    assert agent.shell(f"git commit -am More -m 'Pitfalls-Skip: {KEY}'").block
    fired |= before_the_commit(agent)
    commit(world)
    assert_all(fired | after_the_commit(agent) | in_ci(world), True)


@pytest.mark.parametrize("kind", CHECKS)
def test_a_later_trailer_excuses_the_branch_and_under_range_only_its_commit(world, agent, kind):
    world.add(KEY, "A rule.", *CHECKS[kind], *BLOCKS)
    agent.prompt("Change it")
    by_mcp(agent)
    commit(world)
    assert "only the user" in agent.shell(f"git commit --amend --trailer Pitfalls-Skip={KEY}").block
    commit(world, f"Excuse it\n\nPitfalls-Skip: {KEY}")
    assert_all(before_the_commit(agent) | after_the_commit(agent), False)
    assert in_ci(world) == {"--base": False, "--range": True}
    line = None if kind == "path" else 3
    excused = world.pitfalls("check", "--base", "main", "--json").json["excused"]
    assert excused == [{"key": KEY, "path": "src/app.py", "line": line, "by": "trailer"}]


@pytest.mark.parametrize("kind", CHECKS)
def test_what_a_later_commit_mends_is_no_breach_of_the_branch(world, agent, kind):
    world.add(KEY, "A rule.", *CHECKS[kind], *BLOCKS)
    agent.prompt("Change it")
    by_mcp(agent)
    commit(world)
    assert not agent.write("src/app.py", OLD).block
    commit(world)
    assert_all(before_the_commit(agent) | after_the_commit(agent), False)
    assert in_ci(world) == {"--base": False, "--range": True}
    assert "check --base main" in world.pitfalls("check", "--range", "main..HEAD", code=1).err


@pytest.mark.parametrize("kind", ["text", "code"])
@pytest.mark.parametrize("by_agent", [False, True])
def test_a_waiver_holds_everywhere_unless_an_agent_added_it_unasked(world, agent, kind, by_agent):
    world.add(KEY, "A rule.", *CHECKS[kind], *BLOCKS)
    agent.prompt("Change it")
    waive = f"echo 'print(2)  # pitfalls: allow {KEY}' >> src/app.py"
    if by_agent:
        assert "adds a waiver" in agent.script(waive).context
        assert KEY in agent.stop().block and KEY in agent.shell("git commit -am Work").ask
        return
    world.run("sh", "-c", waive)
    fired = before_the_commit(agent)
    commit(world)
    assert_all(fired | after_the_commit(agent) | in_ci(world), False)
    printed = world.pitfalls("check", "--base", "main", "--format", "github").out
    assert printed.startswith(f"::notice file=src/app.py,line=3,title={KEY}::")


def test_the_variable_passes_one_command_of_a_persons(world, agent):
    world.add(KEY, "A rule.", *CHECKS["text"], *BLOCKS)
    world.write("src/app.py", NEW)
    assert "PITFALLS_SKIP" in world.commit(code=1).text
    world.commit(env={"PITFALLS_SKIP": KEY})
    assert_all(after_the_commit(agent) | in_ci(world), True)
    world.git("push", "origin", "work", env={"PITFALLS_SKIP": KEY})


@pytest.mark.parametrize(
    "check",
    [
        ("--require-message", "^fix", "--catches", "wip", "--allows", "fix it"),
        (
            "--forbid-command",
            "git commit",
            "--on-branch=work",
            "--catches=git commit",
            "--allows=ls",
        ),
        ("--changing", "src/**", "--also", "NEWS", "--catches", "src/a", "--allows", "NEWS"),
    ],
)
def test_the_users_word_reaches_gits_own_hooks(world, agent, check):
    world.add(KEY, "A rule.", *check, *BLOCKS)
    agent.prompt(f"allow {KEY}")
    agent.write("src/app.py", NEW)
    agent.run("git commit -qam wip")
    assert KEY not in agent.stop().block
    agent.prompt("Push it")
    agent.run("git push -q origin work")
    world.write("src/more.py", "")
    assert KEY in agent.shell("git add . && git commit -m more && git push").block


def test_a_yes_to_the_clients_question_holds_for_the_commit(world, agent):
    world.add(KEY, "A rule.", *CHECKS["text"], "--ask")
    agent.prompt("Change it")
    assert agent.write("src/app.py", NEW).ask
    assert KEY not in agent.stop().block
    assert not agent.shell("git commit -am Work").ask
