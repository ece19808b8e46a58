"""`status --history` counts the commits that broke each check, before it was added and since."""

from dataclasses import replace

import pytest

from tests.agents.hook.events import Client
from tests.world import BLOCKS, NPM

NO_PRINTS = "--forbid-text", r"print\(", "--catches", "print(1)", "--allows", "log(1)"


@pytest.fixture
def in_repo(world):
    """A world whose lessons are kept in the project's own repository."""
    in_repo = replace(world, env=world.env | {"PITFALLS_KB": None})
    in_repo.pitfalls("init")
    in_repo.commit()
    return in_repo


def commit_files(world, *texts, message="Work", env=None):
    """Commit each text as a new file. `N` becomes the file's number, so that no two are alike."""
    for text in texts:
        number = len(list(world.project.glob("*.py")))
        world.write(f"file{number}.py", text.replace("N", str(number)) + "\n")
        world.commit(message, env=env)


def read_history(world, cwd=None):
    return world.pitfalls("status", "--history", "--json", cwd=cwd).json["history"]


def test_commits_are_counted_on_each_side_of_the_one_that_added_the_check(in_repo):
    # The lesson exists from the start, but what counts is when it gets its check.
    in_repo.add("py.print", "Log.")
    commit_files(in_repo, "print(N)\nprint(-N)", "print(N)", "log(N)")
    in_repo.pitfalls("update", "py.print", *NO_PRINTS)
    in_repo.add("deps.npm", "Use bun.", *NPM)
    assert read_history(in_repo)[0]["since"] == {"commits": 0, "breaches": 0, "excused": 0}

    in_repo.commit()
    commit_files(in_repo, "log(N)", "print(N)", "print(N)  # pitfalls: allow py.print")
    commit_files(in_repo, "print(N)", message="Work\n\nPitfalls-Skip: py.print")
    expected = {
        "key": "py.print",
        "before": {"commits": 4, "breaches": 2},
        "since": {"commits": 4, "breaches": 3, "excused": 2},
    }
    assert read_history(in_repo) == [expected]

    clone = in_repo.root / "other-name"
    in_repo.git("clone", "-q", in_repo.project, clone)
    assert read_history(in_repo, cwd=clone) == [expected]

    output = in_repo.pitfalls("status", "--history").out
    assert "before ███████···  50.0  2 of 4" in output
    assert "since  ██████████  75.0  3 of 4, 2 excused" in output
    assert "no trace in a commit: deps.npm" in output
    assert "were excused; narrow it: pitfalls update py.print --unless" in output


def test_a_check_in_the_teams_repository_divides_the_history_by_its_date(world):
    commit_files(world, "print(N)", "log(N)", env={"GIT_COMMITTER_DATE": "2026-03-01T12:00:00Z"})

    world.add("py.print", "Log.", *NO_PRINTS)
    world.commit(cwd=world.kb, env={"GIT_COMMITTER_DATE": "2026-03-02T12:00:00Z"})

    later_texts = "log(N)", "log(N)", "print(N)"
    commit_files(world, *later_texts, env={"GIT_COMMITTER_DATE": "2026-03-03T12:00:00Z"})

    [counts] = read_history(world)
    assert counts["before"] == {"commits": 2, "breaches": 1}
    assert counts["since"] == {"commits": 3, "breaches": 1, "excused": 0}


def test_a_shallow_clone_is_refused_because_its_counts_would_differ(in_repo):
    in_repo.add("py.print", "Log.", *NO_PRINTS)
    commit_files(in_repo, "log(N)", "log(N)")
    clone = in_repo.root / "shallow"
    in_repo.git("clone", "-q", "--depth=1", f"file://{in_repo.project}", clone)

    result = in_repo.pitfalls("status", "--history", cwd=clone, code=2)

    assert "--unshallow" in result.err


def test_a_project_with_no_commit_has_nothing_to_count(world):
    world.add("py.print", "Log.", *NO_PRINTS)

    assert "before no commits" in world.pitfalls("status", "--history").out


def test_status_advises_an_exception_to_a_check_that_the_user_keeps_lifting(world):
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM, "--unless", "npm view")

    for session in "one", "two":
        assert "narrow" not in world.pitfalls("status").out
        agent = Client(world, "claude", session)
        assert agent.shell("npm i").block
        agent.prompt("allow deps.npm")
        assert not agent.shell("npm i").block

    assert world.pitfalls("status", "--json").json["allowed"] == {"deps.npm": 2}
    advice = "narrow it: pitfalls update deps.npm --unless 'npm view' --unless REGEX"
    assert advice in world.pitfalls("status").out


def test_the_workers_that_count_a_long_history_import_no_file_of_the_project(in_repo):
    # A worker needs the standard `pickle`, and would exit if it found this one.
    in_repo.write("pickle.py", "raise SystemExit('imported')\n")
    # Workers are started only for more commits than fit in one batch.
    for _ in range(10):
        commit_files(in_repo, "print(N)", "log(N)", "log(N)")
    in_repo.add("py.print", "Log.", *NO_PRINTS)

    result = in_repo.cold.pitfalls("status", "--history", "--json")

    assert result.json["history"][0]["before"] == {"commits": 31, "breaches": 10}
    assert "Exception" not in result.err
