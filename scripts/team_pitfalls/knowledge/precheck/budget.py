"""What the always-loaded lessons cost, and the warning when that exceeds the budget."""

from collections.abc import Iterable

from team_pitfalls.knowledge.precheck.briefing import Briefing
from team_pitfalls.knowledge.precheck.precheck import format_title
from team_pitfalls.lessons.lesson import Lesson, Repo, layer_name


def count_always_loaded_tokens(lessons: Iterable[Lesson], repo: Repo) -> int:
    """Count the tokens that the always-loaded lessons take up when all are shown whole."""
    loaded = tuple(lesson for lesson in lessons if lesson.always_loaded)
    if not loaded:
        return 0
    return Briefing.begin(format_title(repo), loaded, budget=0)._replace(whole=loaded).tokens


def describe_budget_overrun(
    lessons: Iterable[Lesson], repo: Repo, budget: int, level: str | None = None
) -> str | None:
    """Return a message if the always-loaded lessons, or those of one level, exceed the budget."""
    counted = (lesson for lesson in lessons if level is None or lesson.level == level)
    cost = count_always_loaded_tokens(counted, repo)
    if cost <= budget:
        return None
    subject = f"the {level}s" if level else "the always-loaded lessons"
    return (
        f"{subject} of {layer_name(repo)} need {cost:,} tokens, and the budget is {budget:,}, so "
        "agents must open some from the index; merge, retire or lower some, or give them paths"
    )
