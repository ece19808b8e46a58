"""The words in which an agent is told what it breaks, and the user what was not checked."""

from collections.abc import Iterable, Sequence

from team_pitfalls.base.names import MARK
from team_pitfalls.checks.judge import Violation
from team_pitfalls.checks.kinds import history_shows
from team_pitfalls.enforce.enforcer import SKIP_TRAILER
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.projects import Project
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store import journal

MAX_LESSONS = 10
MAX_PLACES = 10


def describe(lead: str, found: Iterable[Violation]) -> str:
    """Each broken lesson once, with its first offence and the places of the others."""
    by_lesson: dict[tuple[str, str, str], list[Violation]] = {}
    for violation in found:  # the handoff's constraints share a key
        group = violation.lesson.key, violation.lesson.rule, violation.check.kind
        by_lesson.setdefault(group, []).append(violation)

    lines = []
    for first, *others in list(by_lesson.values())[:MAX_LESSONS]:
        lines.append(f"{lead}{first.lesson.key}: {first.message}")
        places = dict.fromkeys(each.place for each in others if each.place not in ("", first.place))
        if places:
            more = f", and {len(places) - MAX_PLACES} more" if len(places) > MAX_PLACES else ""
            lines.append(f"  Also: {', '.join(list(places)[:MAX_PLACES])}{more}")
    return "".join(f"{line}\n" for line in lines)


def with_full_paths(found: list[Violation], project: Project, call: Call) -> list[Violation]:
    """A path from the root of another project than the agent's would be taken for its own."""
    root = project.scope.project
    if str(root) == call.project:
        return found
    return [each._replace(path=each.path and f"{root}/{each.path}") for each in found]


def advise_trailers(lessons: Iterable[Lesson]) -> str:
    """How to carry the user's exception on to CI, for the constraints that CI judges."""
    lines = []
    for lesson in lessons:
        checks = [check for check in lesson.checks if not check.ask]
        if lesson.blocks and any(map(history_shows, checks)):
            lines.append(
                f"{MARK} The user has made an exception to {lesson.key}. So that CI knows, give "
                f"the commit that uses it the trailer `{SKIP_TRAILER}: {lesson.key}`.\n"
            )
    return "".join(dict.fromkeys(lines))


def note_fired(call: Call, project: Project, found: Sequence[Violation]) -> None:
    """Count the lessons that an agent is told of."""
    keys = list(dict.fromkeys(violation.lesson.key for violation in found))
    if keys and not call.is_spare:
        journal.note_in_repo(project.scope.state, "fired", project.scope.repo, keys)
        call.session.mark_place(project.scope.project, call.kb)
        call.session.mark_fired(keys)


def notice_of_unchecked(call: Call, projects: Iterable[Project], *others: str | None) -> str:
    """Why a part of a call was not checked. What lasts, such as a file's size, is said once."""
    reasons = list(filter(None, others))
    for project in projects:
        reasons += sorted(project.enforcer.judge.troubles)
        reasons += filter(call.session.is_news, sorted(project.enforcer.unchecked))
    return f"team-pitfalls did not check all of this call: {'; '.join(reasons)}." if reasons else ""
