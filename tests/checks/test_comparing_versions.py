"""Comparing versions of a lesson's checks: is the new one looser, and do two edits merge?"""

import pytest

from team_pitfalls.knowledge.writer.loosening import is_looser
from team_pitfalls.team.merge.one_lesson import Conflict, merge_lesson
from tests.checks.samples import (
    MAKE_IN_SRC,
    PYTHON_WITHOUT_UV,
    UNSAFE,
    UNWRAP,
    make_check,
    make_lesson,
)


def forbid_npm(**parts):
    return make_check("command", "npm", **parts)


@pytest.mark.parametrize(
    ("old", "new", "loosens"),
    [
        ([forbid_npm()], [forbid_npm(unless="a")], True),
        ([forbid_npm()], [forbid_npm(ask=True)], True),
        ([forbid_npm()], [forbid_npm(on_branch="main")], True),
        ([forbid_npm(unless=("a", "b"))], [forbid_npm(unless="a")], False),
        ([forbid_npm(matching="a")], [forbid_npm(matching=("a", "b"))], True),
        ([forbid_npm(on_branch="main")], [forbid_npm(on_branch=("main", "dev"))], False),
        ([forbid_npm(ask=True, unless="a")], [forbid_npm()], False),
        ([forbid_npm()], [PYTHON_WITHOUT_UV, forbid_npm()], False),
        ([forbid_npm(), PYTHON_WITHOUT_UV], [forbid_npm()], True),
        ([UNWRAP], [UNWRAP._replace(lang="go")], True),
        (
            [make_check("evidence", "a", at_stop=True, require="b")],
            [make_check("evidence", "a", require="b")],
            True,
        ),
    ],
)
def test_checks_are_looser_if_they_may_stop_less(old, new, loosens):
    assert is_looser(make_lesson(*new), make_lesson(*old)) == loosens


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        pytest.param(
            [PYTHON_WITHOUT_UV],
            [PYTHON_WITHOUT_UV, UNWRAP],
            [PYTHON_WITHOUT_UV, UNSAFE],
            {PYTHON_WITHOUT_UV, UNWRAP, UNSAFE},
            id="each adds one",
        ),
        pytest.param(
            [PYTHON_WITHOUT_UV, UNWRAP],
            [MAKE_IN_SRC, UNWRAP],
            [PYTHON_WITHOUT_UV, UNSAFE],
            {MAKE_IN_SRC, UNSAFE},
            id="each replaces a different one",
        ),
        pytest.param(
            [PYTHON_WITHOUT_UV],
            [],
            [PYTHON_WITHOUT_UV, UNSAFE],
            {UNSAFE},
            id="one removes and one adds",
        ),
        pytest.param(
            [], [PYTHON_WITHOUT_UV], [UNSAFE], {PYTHON_WITHOUT_UV, UNSAFE}, id="each adds the first"
        ),
    ],
)
def test_edits_to_different_checks_are_merged(base, ours, theirs, merged):
    result = merge_lesson(make_lesson(*base), make_lesson(*ours), make_lesson(*theirs))

    assert not isinstance(result, Conflict)
    assert set(result.checks) == merged


@pytest.mark.parametrize("ours", [[], [forbid_npm()]], ids=["removed", "replaced"])
def test_different_edits_to_the_same_check_conflict(ours):
    base = make_lesson(PYTHON_WITHOUT_UV)
    theirs = make_lesson(MAKE_IN_SRC)

    result = merge_lesson(base, make_lesson(*ours), theirs)

    assert isinstance(result, Conflict)
