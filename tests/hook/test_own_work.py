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
