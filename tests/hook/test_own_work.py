"""After a call and at the stop, the agent answers for its own work and for nobody else's."""

import os

import pytest

from tests.hook.events import HOSTS, Client
from tests.world import BLOCKS, path_check

PRINTS = "--forbid-code", "print($$$)", "--lang", "python", "--catches=print()", "--allows=a"
LINES = "".join(f"line{number} = 1\n" for number in range(9))


@pytest.fixture(autouse=True)
def project(world):
    world.add("py.print", "Do not print.", *PRINTS, *BLOCKS)
    world.add("gen.frozen", "Leave it.", *path_check("frozen/**", "frozen/a"), *BLOCKS)
    world.write("pitfalls.toml", "review = 'off'\n", world.kb)
    world.write("a.py", LINES)
    world.write("frozen/data", LINES)
    world.commit()


@pytest.fixture
def agent(world):
    client = Client(world, "claude")
    client.prompt("Do the work")
    return client


@pytest.fixture
def theirs(world):
    """A branch, also at a remote, that breaks both lessons; and a commit of ours beside it."""
    world.git("switch", "-qc", "theirs")
    for name in "a.py", "frozen/data":
        world.write(name, "print('theirs')\n" + LINES)
    world.write("new.py", "print('new')\n")
    world.commit()
    world.git("switch", "-q", "main")
    world.git("remote", "add", "origin", world.project)
    world.write("a.py", LINES + "ours = 1\n")
    world.commit()


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("code", [0, 1])
def test_it_is_told_at_once_held_once_and_denied_until_it_mends(world, host, code):
    agent = Client(world, host)
    agent.prompt("Do the work")
    told = agent.run(f"sed -i 's/line[35] = 1/print(&)/' a.py; exit {code}", code).context
    assert "goes against py.print: Do not print." in told and "If this was not you" in told
    assert "a.py:4" in told and "a.py:6" in told
    assert "a.py:4" in agent.stop().block
    assert "py.print" in agent.stop().notice

    agent.prompt("Something else")
    assert not agent.script("echo b = 1 >> a.py").context
    assert not agent.stop().block
    assert "a.py:4" in agent.shell("git commit -am Work").block
    agent.script("sed -i /print/d a.py")
    assert not agent.shell("git commit -am Work").block


def test_a_breach_that_is_mended_does_not_hold_the_stop(world, agent):
    assert agent.script("echo 'print(1)' >> a.py; touch frozen/new; echo >> frozen/data").context
    assert not agent.write("a.py", LINES).block
    assert not agent.run("rm frozen/new").context
    assert not agent.script("git checkout -- frozen").context
    assert not agent.stop().block


def test_a_breach_that_is_committed_or_renamed_still_holds_the_stop(world, agent):
    assert "a.py:10" in agent.script("echo 'print(1)' >> a.py; git commit -qam Work").context
    assert not agent.run("git mv a.py b.py").context
    assert "b.py:10" in agent.stop().block


def test_the_users_edits_and_a_dirty_start_are_not_the_agents(world, agent):
    world.write("a.py", "print(1)\n" + LINES)
    world.write("frozen/data", "the user's")
    assert not agent.script("echo b = 1 >> a.py").context
    world.write("b.py", "print(1)\n")
    told = agent.script("echo 'print(1)' >> a.py; echo c = 1 >> b.py").context
    assert "a.py:12" in told and "a.py:1:" not in told and "b.py" not in told
    agent.script("sed -i '$d' a.py")
    world.write("a.py", "print(2)\n" + (world.project / "a.py").read_text())
    assert not agent.stop().block
    assert "b.py:1" in agent.shell("git add . && git commit -m Work").block


def test_two_conversations_in_one_checkout_answer_each_for_its_own(world, agent):
    other = Client(world, "claude", "other")
    other.prompt("Do other work")
    agent.script("echo b = 1 >> a.py")
    assert other.script("echo 'print(1)' >> a.py").context
    assert not agent.script("echo c = 1 >> a.py").context
    assert not agent.stop().block and other.stop().block


def test_what_a_background_command_writes_later_is_caught_at_the_commit(world, agent):
    call = {"tool_name": "Bash", "tool_input": {"command": "watcher", "run_in_background": True}}
    agent.send("PreToolUse", **call)
    agent.send("PostToolUse", **call)
    world.write("a.py", "print(1)\n")
    assert not agent.run("touch other").context and not agent.stop().block
    assert agent.shell("git commit -am Work").block


BRINGING = {
    "pull": "git pull -q --no-rebase --no-edit origin theirs",
    "rebase": "git rebase -q theirs",
    "checkout": "git checkout -q theirs",
    "reset": "git reset -q --hard theirs",
    "cherry-pick": "git cherry-pick theirs",
    "merge, not committed": "git merge -q --no-commit theirs",
}
CONFLICTING = "git merge theirs", "git rebase theirs", "git cherry-pick theirs"


@pytest.mark.parametrize("line", BRINGING.values(), ids=BRINGING)
def test_what_git_brings_in_is_not_the_agents(agent, theirs, line):
    assert not agent.script(line).context
    assert not agent.stop().block


@pytest.mark.parametrize("line", BRINGING.values(), ids=BRINGING)
def test_its_own_line_is_found_beside_what_git_brings_in(agent, theirs, line):
    told = agent.script(f"{line} && echo 'print(2)' >> new.py && git commit -qam Mine").context
    assert "new.py:2" in told and "Also" not in told and "gen.frozen" not in told
    held = agent.stop().block
    assert "new.py:2" in held and "Also" not in held and "gen.frozen" not in held


@pytest.mark.parametrize("line", ["git merge --squash theirs", "git cherry-pick -n theirs"])
def test_a_commit_that_leaves_no_trace_is_known_from_the_line(agent, theirs, line):
    assert not agent.run(f"{line} && touch other").context


@pytest.mark.parametrize("line", CONFLICTING)
def test_a_conflict_and_its_resolution_blame_nobody(world, agent, theirs, line):
    for name in "a.py", "frozen/data":
        world.write(name, "ours = (\n    1\n)\n" + LINES)
    world.commit()
    assert not agent.script(f"! {line}").context
    assert "<<<<<<<" in (world.project / "a.py").read_text()
    assert not agent.script("sed -i -E '/^[<=>]{7}/d' a.py frozen/data").context
    assert not agent.stop().block
    if "merge" in line:
        assert not agent.shell("git commit -a --no-edit").block


@pytest.mark.parametrize("line", ["git stash pop", "git stash apply && touch other", "sh ../pop"])
def test_a_stash_is_not_the_agents(world, agent, line):
    world.write("pop", "git stash pop", world.root)
    world.write("a.py", "print(1)\n" + LINES)
    world.write("frozen/new", "")
    world.git("stash", "-u")
    assert not agent.run(line).context and not agent.stop().block
    assert (world.project / "frozen/new").exists()


def test_an_old_match_may_be_cut_and_pasted_in_two_calls(world, agent):
    world.write("a.py", "print('old')\n")
    world.commit()
    assert not agent.write("a.py", "").block
    assert not agent.write("b.py", "print('old')\n").block
    assert agent.write("c.py", "print('old')\n").block


@pytest.mark.parametrize("line", ["cd ../fix && sh ../add a.py", "sh ../add ../fix/a.py"])
def test_each_worktree_that_a_call_touches_is_watched(world, agent, line):
    world.git("worktree", "add", "-q", "../fix")
    world.write("add", "echo 'print(1)' >> $1", world.root)
    assert f"{world.root}/fix/a.py:10" in agent.run(line).context
    assert f"{world.root}/fix/a.py:10" in agent.stop().block
    assert agent.shell("git -C ../fix commit -am Work").block
    assert not agent.shell("git commit -am Work").block


def test_a_conversation_is_one_across_projects_with_lessons_of_their_own(world):
    world.env["PITFALLS_KB"] = None
    for name in "api", "web":
        world.pitfalls("init", cwd=world.repo(name))
        world.add(f"{name}.print", "No.", *PRINTS, *BLOCKS, cwd=world.root / name)
    world.pitfalls("install", "claude", cwd=world.root / "api")
    agent = Client(world, "claude", cwd=world.root)
    agent.prompt("allow api.print")
    for name in "api", "web":
        agent.cwd = world.root / name
        told = agent.script("echo 'print(1)' > a.py").context
        assert ("goes against" in told) == (name == "web")
    agent.cwd = world.root
    held = agent.stop().block
    assert "web.print" in held and "api.print" not in held


@pytest.mark.parametrize(
    ("line", "is_work"),
    [
        ("echo a > made", True),
        ("rm notes", True),
        ("echo a > made; git add made; git commit -qm Work", True),
        ("test -e notes", False),
        ("git merge -q theirs", False),
        ("echo a > ignored", False),
    ],
)
def test_a_turn_that_changed_files_by_a_script_owes_a_review(world, theirs, line, is_work):
    for key in "py.print", "gen.frozen":
        world.pitfalls("retire", key, "--delete")
    world.write("pitfalls.toml", "", world.kb)
    world.write(".gitignore", "ignored\n")
    world.write("notes", "")
    world.commit()
    world.git("reflog", "expire", "--expire=now", "--all")  # those commits were of this very second
    world.write("the user's", "")
    agent = Client(world.cold, "claude")
    agent.prompt("Do the work")
    agent.script(line)
    assert ("review" in agent.stop().block) == is_work


def test_looking_leaves_the_repository_alone(world, agent):
    world.write(".gitattributes", "* filter=spy\n")
    world.commit()
    world.git("config", "filter.spy.clean", f"touch {world.root}/filtered; cat")
    os.utime(world.project / "a.py", (1, 1))

    def git_files():
        paths = [world.project / ".git/index", *(world.project / ".git/objects").rglob("*")]
        return {path: path.stat().st_mtime_ns for path in paths}

    before = git_files()
    world.write(".git/index.lock", "")
    assert agent.script("echo 'print(1)' > b.py").context and agent.stop().block
    assert agent.shell("git add -A && git commit -m Work").block
    assert git_files() == before and not (world.root / "filtered").exists()


def test_a_file_that_is_too_large_to_keep_is_named_once(world, agent):
    world.write("big.py", "a = 1\n" * 2_000_000)
    assert "big.py is too large" in agent.script("echo b >> big.py").notice
    assert not agent.script("echo c >> big.py").notice


def test_doctor_names_hooks_that_do_not_run_after_an_mcp_call(world):
    world.pitfalls("install", "claude")
    assert "MCP" not in world.pitfalls("doctor").err
    file = world.home / ".claude/settings.json"
    file.write_text(file.read_text().replace("PowerShell|mcp__.*", "PowerShell"))
    assert "end of an MCP call; run: pitfalls install" in world.pitfalls("doctor").err
