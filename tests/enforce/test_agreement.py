"""However a file is changed, and whichever exception applies, all moments give the same verdict.

ways.py lists the ways of changing a file, and moments.py the moments at which it is judged.
"""

import pytest

from tests.agents.hook.events import Client
from tests.enforce.moments import KEY, judge_after_commit, judge_before_commit, judge_in_ci
from tests.enforce.ways import APPEND_PRINT, NEW_APP, OLD_APP, WAYS, write_with_mcp_tool
from tests.world import BLOCKS, path_check

EXAMPLES_AND_SCOPE = "--catches", "print(1)", "--allows", "log(1)", "--path", "src/**"
CHECKS = {
    "text": ("--forbid-text", r"print\(", *EXAMPLES_AND_SCOPE),
    "code": ("--forbid-code", "print($$$)", "--lang", "python", *EXAMPLES_AND_SCOPE),
    "path": path_check("src/**", "src/a"),
}
TRAILER = f"Pitfalls-Skip: {KEY}"
APPEND_WAIVED_PRINT = f"echo 'print(2)  # pitfalls: allow {KEY}' >> src/app.py"


def copy_world(original, root):
    """Copy a world in which `pitfalls install` ran, so that nothing refers to the original."""
    world = original.copy_to(root)
    record = world.home / ".config/team-pitfalls/knowledge-bases.json"
    record.write_text(record.read_text().replace(str(original.kb), str(world.kb)))
    world.git("update-index", "--refresh")
    return world


@pytest.fixture(scope="module")
def world_without_lesson(template, tmp_path_factory):
    """A project with Git's hooks installed, `main` pushed, and a new branch `work` checked out."""
    world = template.copy_to(tmp_path_factory.mktemp("without-lesson"))
    world.write("src/app.py", OLD_APP)
    world.write("tools/debug.py", "print('debug')\n")
    world.commit()

    # The URL is relative, so that each copy pushes to a remote of its own.
    world.git("init", "-q", "--bare", "../shop.git")
    world.git("remote", "add", "origin", "../shop.git")
    world.git("push", "-q", "origin", "main")

    world.git("switch", "-qc", "work")
    world.pitfalls("install", "git")
    return world


@pytest.fixture(scope="module")
def worlds_by_kind(world_without_lesson, tmp_path_factory):
    """That project once for each kind of check, so that one kind cannot cover for another."""
    worlds = {}
    for kind, check in CHECKS.items():
        worlds[kind] = copy_world(world_without_lesson, tmp_path_factory.mktemp(kind))
        worlds[kind].add(KEY, "A rule.", *check, *BLOCKS)
    return worlds


@pytest.fixture
def world(worlds_by_kind, kind, tmp_path):
    """A project whose one lesson blocks, with a check of the test's `kind`."""
    return copy_world(worlds_by_kind[kind], tmp_path)


@pytest.fixture
def agent(world):
    return Client(world, "claude")


def commit_without_hooks(world, message="Work"):
    world.git("add", "-A")
    world.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)


def assert_all(fired, expected):
    """Assert that every moment gave the expected verdict. A failure names those that did not."""
    assert fired == dict.fromkeys(fired, expected)


def dry_run_finds_last_commit(world, check):
    dry_run = world.add("a.again", "Again.", *check, "--dry-run")
    commits = [hit["commit"] for hit in dry_run["replay"][0]["hits"]]
    return world.git("rev-parse", "HEAD") in commits


@pytest.mark.parametrize("kind", CHECKS)
@pytest.mark.parametrize("way", WAYS)
def test_every_moment_gives_the_same_verdict(world, agent, way, kind):
    agent.prompt("Change it")

    fired = {"call": KEY in WAYS[way].change(agent)}
    fired |= judge_before_commit(agent)
    commit_without_hooks(world)
    fired |= judge_after_commit(agent)
    fired |= judge_in_ci(world)
    fired["replay"] = dry_run_finds_last_commit(world, CHECKS[kind])

    assert_all(fired, kind in WAYS[way].broken_kinds)


@pytest.mark.parametrize("kind", CHECKS)
@pytest.mark.parametrize("way", ["editor", "interpreter", "mcp"])
def test_a_change_that_the_user_allowed_passes_locally_and_needs_a_trailer_in_ci(world, agent, way):
    assert TRAILER in agent.prompt(f"ok, allow {KEY}, it is a demo").context

    assert KEY not in WAYS[way].change(agent)
    assert_all(judge_before_commit(agent), False)
    commit_without_hooks(world)
    assert_all(judge_after_commit(agent), False)

    # CI cannot know what the user said, until a trailer records it.
    assert_all(judge_in_ci(world), True)
    agent.run(f"git commit -q --amend -m Work -m '{TRAILER}'")
    assert_all(judge_in_ci(world), False)

    # A later change is a new violation, even if it adds the same line again.
    assert KEY in agent.script(APPEND_PRINT).context
    assert agent.shell(f"git commit -am More -m '{TRAILER}'").block
    assert_all(judge_before_commit(agent), True)
    commit_without_hooks(world)
    assert_all(judge_after_commit(agent), True)
    assert_all(judge_in_ci(world), True)


@pytest.mark.parametrize("kind", CHECKS)
def test_a_later_trailer_excuses_the_branch_but_not_the_earlier_commit(world, agent, kind):
    agent.prompt("Change it")
    write_with_mcp_tool(agent)
    commit_without_hooks(world)

    denial = agent.shell(f"git commit --amend --trailer Pitfalls-Skip={KEY}").block
    assert "only the user" in denial

    commit_without_hooks(world, f"Excuse it\n\n{TRAILER}")
    assert_all(judge_before_commit(agent), False)
    assert_all(judge_after_commit(agent), False)
    assert judge_in_ci(world) == {"--base": False, "--range": True}

    line = None if kind == "path" else 3
    excused = world.pitfalls("check", "--base", "main", "--json").json["excused"]
    assert excused == [{"key": KEY, "path": "src/app.py", "line": line, "by": "trailer"}]


@pytest.mark.parametrize("kind", CHECKS)
def test_a_violation_that_a_later_commit_undoes_fails_only_under_range(world, agent):
    agent.prompt("Change it")
    write_with_mcp_tool(agent)
    commit_without_hooks(world)

    assert not agent.write("src/app.py", OLD_APP).block
    commit_without_hooks(world)

    assert_all(judge_before_commit(agent), False)
    assert_all(judge_after_commit(agent), False)
    assert judge_in_ci(world) == {"--base": False, "--range": True}
    assert "check --base main" in world.pitfalls("check", "--range", "main..HEAD", code=1).err


@pytest.mark.parametrize("kind", ["text", "code"])
def test_a_waiver_that_a_person_wrote_holds_at_every_moment(world, agent):
    agent.prompt("Change it")

    world.run("sh", "-c", APPEND_WAIVED_PRINT)

    assert_all(judge_before_commit(agent), False)
    commit_without_hooks(world)
    assert_all(judge_after_commit(agent), False)
    assert_all(judge_in_ci(world), False)

    annotations = world.pitfalls("check", "--base", "main", "--format", "github").out
    assert annotations.startswith(f"::notice file=src/app.py,line=3,title={KEY}::")


@pytest.mark.parametrize("kind", ["text", "code"])
def test_a_waiver_that_an_agent_wrote_needs_the_users_approval(agent):
    agent.prompt("Change it")

    reply = agent.script(APPEND_WAIVED_PRINT)

    assert "adds a waiver" in reply.context
    assert KEY in agent.stop().block
    assert KEY in agent.shell("git commit -am Work").ask


@pytest.mark.parametrize("kind", ["text"])
def test_the_skip_variable_lets_only_one_git_command_through(world, agent):
    skip = {"PITFALLS_SKIP": KEY}
    world.write("src/app.py", NEW_APP)

    assert "PITFALLS_SKIP" in world.commit(code=1).text
    world.commit(env=skip)

    assert_all(judge_after_commit(agent), True)
    assert_all(judge_in_ci(world), True)

    world.git("push", "origin", "work", env=skip)


@pytest.mark.parametrize(
    "check",
    [
        ("--require-message", "^fix", "--catches", "wip", "--allows", "fix it"),
        ("--forbid-command=git commit", "--on-branch=work", "--catches=git commit", "--allows=ls"),
        ("--changing", "src/**", "--also", "NEWS", "--catches", "src/a", "--allows", "NEWS"),
    ],
    ids=["message", "command", "together"],
)
def test_gits_own_hooks_let_through_what_the_user_allowed(world_without_lesson, tmp_path, check):
    world = copy_world(world_without_lesson, tmp_path)
    world.add(KEY, "A rule.", *check, *BLOCKS)
    agent = Client(world, "claude")

    agent.prompt(f"allow {KEY}")
    agent.write("src/app.py", NEW_APP)
    agent.run("git commit -qam wip")
    assert KEY not in agent.stop().block

    agent.prompt("Push it")
    agent.run("git push -q origin work")

    # The permission does not extend to new work.
    world.write("src/more.py", "")
    assert KEY in agent.shell("git add . && git commit -m more && git push").block


def test_an_edit_that_the_user_approved_is_not_asked_about_again(world_without_lesson, tmp_path):
    world = copy_world(world_without_lesson, tmp_path)
    world.add(KEY, "A rule.", *CHECKS["text"], "--ask")
    agent = Client(world, "claude")
    agent.prompt("Change it")

    # `write` carries on after a question, as a client does when the user says yes.
    assert agent.write("src/app.py", NEW_APP).ask

    assert KEY not in agent.stop().block
    assert not agent.shell("git commit -am Work").ask
