"""The messages that tell an agent what it violates, and the user what was not checked."""

from collections.abc import Iterable, Sequence

from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.projects import Project
from team_pitfalls.base.names import MARK
from team_pitfalls.checks.judge import Violation
from team_pitfalls.checks.kinds import is_visible_in_history
from team_pitfalls.enforce.enforcer import SKIP_TRAILER
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.stale.warnings import WAIT_SECONDS, describe_stale
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state import journal

MAX_LESSONS = 10
MAX_PLACES = 10


def describe(prefix: str, violations: Iterable[Violation], scope: Scope) -> str:
    """Describe each broken lesson once, with its first violation and the places of the others."""
    by_lesson: dict[tuple[str, str, str], list[Violation]] = {}
    for violation in violations:
        # The key alone is not enough, because all constraints of the handoff share one.
        group = violation.lesson.key, violation.lesson.rule, violation.check.kind
        by_lesson.setdefault(group, []).append(violation)

    groups = list(by_lesson.values())[:MAX_LESSONS]
    warnings = describe_stale(scope, (first.lesson for first, *_ in groups), WAIT_SECONDS)
    lines = []
    for first, *rest in groups:
        lines.append(f"{prefix}{first.lesson.key}: {first.message}")
        if first.lesson.id in warnings:
            lines.append(f"  {warnings[first.lesson.id]}")
        unique_places = dict.fromkeys(violation.place for violation in rest)
        places = [place for place in unique_places if place not in ("", first.place)]
        if places:
            listing = ", ".join(places[:MAX_PLACES])
            if len(places) > MAX_PLACES:
                listing += f", and {len(places) - MAX_PLACES} more"
            lines.append(f"  Also: {listing}")
    return "".join(f"{line}\n" for line in lines)


def qualify_paths(violations: list[Violation], project: Project, call: Call) -> list[Violation]:
    """Make paths in another project absolute, or the agent would look for them in its own."""
    root = project.scope.project
    if str(root) == call.project:
        return violations
    qualified = []
    for violation in violations:
        if violation.path:
            violation = violation._replace(path=f"{root}/{violation.path}")
        qualified.append(violation)
    return qualified


def advise_trailers(lessons: Iterable[Lesson]) -> str:
    """Explain how to pass the user's exception on to CI, for the constraints that CI checks."""
    lines = []
    for lesson in lessons:
        checks = [check for check in lesson.checks if not check.ask]
        if lesson.blocks and any(map(is_visible_in_history, checks)):
            lines.append(
                f"{MARK} The user has made an exception to {lesson.key}. So that CI knows, give "
                f"the commit that uses it the trailer `{SKIP_TRAILER}: {lesson.key}`.\n"
            )
    return "".join(dict.fromkeys(lines))


def note_fired(call: Call, project: Project, violations: Sequence[Violation]) -> None:
    """Record in the journal that the agent was told of these violations."""
    keys = list(dict.fromkeys(violation.lesson.key for violation in violations))
    if keys:
        journal.log_repo_event(project.scope.state, "fired", project.scope.repo, keys)
        call.session.mark_place(project.scope.project, call.kb)


def describe_unchecked(call: Call, projects: Iterable[Project], *more_reasons: str | None) -> str:
    """Tell the user why a part of a call was not checked, or return "" if all of it was."""
    reasons = [reason for reason in more_reasons if reason]
    for project in projects:
        reasons += sorted(project.enforcer.judge.troubles)
        # A lasting reason, such as the size of a file, is reported only once.
        for reason in sorted(project.enforcer.unchecked):
            if call.session.mark_told_if_new(reason):
                reasons.append(reason)
    if not reasons:
        return ""
    return f"team-pitfalls did not check all of this call: {'; '.join(reasons)}."
