"""What Git brings into the checkout is not the agent's own work."""

import pytest

from tests.hook.events import Client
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
