"""`status --history`: the breaches of each check before it was added, and since."""

from dataclasses import replace

import pytest

from tests.hook.events import Client
from tests.world import BLOCKS, NPM

PRINT = "--forbid-text", r"print\(", "--catches", "print(1)", "--allows", "log(1)"


@pytest.fixture
def project(world):
    """A project with lessons of its own."""
    own = replace(world, env=world.env | {"PITFALLS_KB": None})
    own.pitfalls("init")
    own.commit()
    return own


def commit_files(world, *texts, message="Work", **options):
    for text in texts:
        number = len(list(world.project.glob("*.py")))
        world.write(f"file{number}.py", text.replace("N", str(number)) + "\n")
        world.commit(message, **options)


def history(world, **options):
    return world.pitfalls("status", "--history", "--json", **options).json["history"]


def test_commits_are_counted_on_each_side_of_the_one_that_added_the_check(project):
    project.add("py.print", "Log.")  # with no check yet
    commit_files(project, "print(N)\nprint(-N)", "print(N)", "log(N)")
    project.pitfalls("update", "py.print", *PRINT)
    project.add("deps.npm", "Use bun.", *NPM)
    assert history(project)[0]["since"] == {"commits": 0, "breaches": 0, "excused": 0}

    project.commit()
    commit_files(project, "log(N)", "print(N)", "print(N)  # pitfalls: allow py.print")
    commit_files(project, "print(N)", message="Work\n\nPitfalls-Skip: py.print")
    expected = {
        "key": "py.print",
        "before": {"commits": 4, "breaches": 2},
        "since": {"commits": 4, "breaches": 3, "excused": 2},
    }
    assert history(project) == [expected]
    project.git("clone", "-q", project.project, clone := project.root / "other-name")
    assert history(project, cwd=clone) == [expected]

    shown = project.pitfalls("status", "--history").out
    assert "before ███████···  50.0  2 of 4" in shown
    assert "since  ██████████  75.0  3 of 4, 2 excused" in shown
    assert "no trace in a commit: deps.npm" in shown
    assert "were excused; narrow it: pitfalls update py.print --unless" in shown


def test_a_check_in_the_teams_repository_divides_the_history_by_time(world):
    def on(day):
        return {"env": {"GIT_COMMITTER_DATE": f"2026-03-{day}T12:00:00Z"}}

    commit_files(world, "print(N)", "log(N)", **on("01"))
    world.add("py.print", "Log.", *PRINT)
    world.commit(cwd=world.kb, **on("02"))
    commit_files(world, "log(N)", "log(N)", "print(N)", **on("03"))
    [record] = history(world)
    assert record["before"] == {"commits": 2, "breaches": 1}
    assert record["since"] == {"commits": 3, "breaches": 1, "excused": 0}


def test_a_shallow_clone_is_refused_since_it_would_get_another_answer(project):
    project.add("py.print", "Log.", *PRINT)
    commit_files(project, "log(N)", "log(N)")
    project.git(
        "clone", "-q", "--depth=1", f"file://{project.project}", clone := project.root / "b"
    )
    assert "--unshallow" in project.pitfalls("status", "--history", cwd=clone, code=2).err


def test_a_project_with_no_commit_has_nothing_to_count(world):
    world.add("py.print", "Log.", *PRINT)
    assert "before no commits" in world.pitfalls("status", "--history").out


def test_a_check_that_the_user_mostly_lifts_is_named(world):
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM, "--unless", "npm view")
    for session in "one", "two":
        assert "narrow" not in world.pitfalls("status").out
        chat = Client(world, "claude", session)
        assert chat.shell("npm i").block
        chat.prompt("allow deps.npm")
        assert not chat.shell("npm i").block
    assert world.pitfalls("status", "--json").json["allowed"] == {"deps.npm": 2}
    advice = "narrow it: pitfalls update deps.npm --unless 'npm view' --unless REGEX"
    assert advice in world.pitfalls("status").out


def test_a_long_history_is_shared_among_processes_that_import_nothing_of_the_projects(project):
    project.write("pickle.py", "raise SystemExit('imported')\n")
    commit_files(project, *["print(N)", "log(N)", "log(N)"] * 10)
    project.add("py.print", "Log.", *PRINT)
    done = project.cold.pitfalls("status", "--history", "--json")
    assert done.json["history"][0]["before"] == {"commits": 31, "breaches": 10}
    assert "Exception" not in done.err
