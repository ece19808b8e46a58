"""Comparing two versions of a lesson's checks."""

import pytest

from team_pitfalls.authoring.loosening import is_looser
from team_pitfalls.team.merge import Conflict, merge_lesson
from tests.checks.samples import IN_SRC, UNSAFE, UNWRAP, UV, check, lesson


def command(**parts):
    return check("command", "npm", **parts)


@pytest.mark.parametrize(
    ("old", "new", "loosens"),
    [
        ([command()], [command(unless="a")], True),
        ([command()], [command(ask=True)], True),
        ([command()], [command(on_branch="main")], True),
        ([command(unless=("a", "b"))], [command(unless="a")], False),
        ([command(matching="a")], [command(matching=("a", "b"))], True),
        ([command(on_branch="main")], [command(on_branch=("main", "dev"))], False),
        ([command(ask=True, unless="a")], [command()], False),
        ([command()], [UV, command()], False),
        ([command(), UV], [command()], True),
        ([UNWRAP], [UNWRAP._replace(lang="go")], True),
        (
            [check("evidence", "a", at_stop=True, require="b")],
            [check("evidence", "a", require="b")],
            True,
        ),
    ],
)
def test_loosening(old, new, loosens):
    assert is_looser(lesson(*new), lesson(*old)) == loosens


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ([UV], [UV, UNWRAP], [UV, UNSAFE], {UV, UNWRAP, UNSAFE}),
        ([UV, UNWRAP], [IN_SRC, UNWRAP], [UV, UNSAFE], {IN_SRC, UNSAFE}),
        ([UV], [], [UV, UNSAFE], {UNSAFE}),
        ([], [UV], [UNSAFE], {UV, UNSAFE}),
        ([UV], [], [IN_SRC], None),
        ([UV], [command()], [IN_SRC], None),
    ],
)
def test_checks_merge_each_as_a_whole(base, ours, theirs, merged):
    result = merge_lesson(lesson(*base), lesson(*ours), lesson(*theirs))
    assert (None if isinstance(result, Conflict) else set(result.checks)) == merged
