"""Which changes leave a constraint weaker. Both `diff` and the agent's hook go by this."""

import pytest

from team_pitfalls.authoring.loosening import find_loosened_constraints
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson

NPM = Check("command", ("npm",))
GENERAL = Lesson("deps.npm", None, "Use bun.", level="constraint", checks=(NPM,))
OWN = GENERAL._replace(repo="shop")
SCOPED = OWN._replace(paths=("web/**",))


@pytest.mark.parametrize(
    ("before", "after", "is_loosened"),
    [
        ([OWN], [], True),
        ([OWN], [OWN._replace(status="retired")], True),
        ([OWN], [OWN._replace(type="request")], True),
        ([OWN], [OWN._replace(level="directive")], True),
        ([OWN], [OWN._replace(checks=())], True),
        ([OWN], [OWN._replace(load="relevant")], True),
        ([OWN], [OWN._replace(rule="Use bun, or npm.")], True),
        ([OWN], [OWN._replace(checks=(NPM._replace(ask=True),))], True),
        ([OWN], [SCOPED], True),
        ([SCOPED], [SCOPED._replace(paths=("web/**", "!web/old"))], True),
        ([GENERAL], [GENERAL, OWN._replace(checks=())], True),
        ([GENERAL, OWN], [OWN], True),
        ([GENERAL, OWN], [GENERAL], False),
        ([OWN], [GENERAL, OWN._replace(status="retired")], False),
        ([SCOPED], [OWN], False),
        ([SCOPED], [SCOPED._replace(paths=("web/**", "api/**"))], False),
        ([OWN], [OWN._replace(why="It broke the lockfile.", tags=("node",))], False),
        ([OWN], [OWN._replace(checks=(NPM._replace(patterns=("npm", "yarn")),))], False),
        ([OWN._replace(level="directive")], [], False),
    ],
)
def test_a_constraint_is_loosened_when_it_may_say_or_stop_less(before, after, is_loosened):
    sides = ({lesson.id: lesson for lesson in side} for side in (before, after))
    assert bool(list(find_loosened_constraints(*sides))) == is_loosened
