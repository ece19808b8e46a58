"""Which changes leave a constraint weaker. Both `diff` and the agent's hook go by this."""

import pytest

from team_pitfalls.knowledge.writer.loosening import find_loosened_constraints
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson

NO_NPM = Check("command", ("npm",))
GENERAL = Lesson("deps.npm", None, "Use bun.", level="constraint", checks=(NO_NPM,))
IN_REPO = GENERAL._replace(repo="shop")
SCOPED = IN_REPO._replace(paths=("web/**",))


@pytest.mark.parametrize(
    ("before", "after", "is_loosened"),
    [
        # The constraint is removed, weakened or reworded.
        ([IN_REPO], [], True),
        ([IN_REPO], [IN_REPO._replace(status="retired")], True),
        ([IN_REPO], [IN_REPO._replace(type="request")], True),
        ([IN_REPO], [IN_REPO._replace(level="directive")], True),
        ([IN_REPO], [IN_REPO._replace(checks=())], True),
        ([IN_REPO], [IN_REPO._replace(load="relevant")], True),
        ([IN_REPO], [IN_REPO._replace(rule="Use bun, or npm.")], True),
        ([IN_REPO], [IN_REPO._replace(checks=(NO_NPM._replace(ask=True),))], True),
        # It covers fewer files or repos.
        ([IN_REPO], [SCOPED], True),
        ([SCOPED], [SCOPED._replace(paths=("web/**", "!web/old"))], True),
        ([GENERAL], [GENERAL, IN_REPO._replace(checks=())], True),
        ([GENERAL, IN_REPO], [IN_REPO], True),
        # An equal general lesson takes over.
        ([GENERAL, IN_REPO], [GENERAL], False),
        ([IN_REPO], [GENERAL, IN_REPO._replace(status="retired")], False),
        # It covers as much as before, or more.
        ([SCOPED], [IN_REPO], False),
        ([SCOPED], [SCOPED._replace(paths=("web/**", "api/**"))], False),
        ([IN_REPO], [IN_REPO._replace(why="It broke the lockfile.", tags=("node",))], False),
        ([IN_REPO], [IN_REPO._replace(checks=(NO_NPM._replace(patterns=("npm", "yarn")),))], False),
        # It was not a constraint.
        ([IN_REPO._replace(level="directive")], [], False),
    ],
)
def test_a_constraint_is_loosened_when_it_may_say_or_stop_less(before, after, is_loosened):
    old_lessons = {lesson.id: lesson for lesson in before}
    new_lessons = {lesson.id: lesson for lesson in after}

    loosened = list(find_loosened_constraints(old_lessons, new_lessons))

    assert bool(loosened) == is_loosened
