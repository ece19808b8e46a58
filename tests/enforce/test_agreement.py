"""Each way of changing a file, and each exception, meets each moment of judgment."""

import pytest

from tests.enforce.moments import KEY, after_the_commit, before_the_commit, in_ci
from tests.enforce.ways import NEW, OLD, WAYS, by_mcp
from tests.hook.events import Client
from tests.world import BLOCKS, path_check

PRINTS = "--catches", "print(1)", "--allows", "log(1)", "--path", "src/**"
CHECKS = {
    "text": ("--forbid-text", r"print\(", *PRINTS),
    "code": ("--forbid-code", "print($$$)", "--lang", "python", *PRINTS),
    "path": path_check("src/**", "src/a"),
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
