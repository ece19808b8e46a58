"""What the author should hear after a write."""

import os
from collections.abc import Iterator

from team_pitfalls.authoring.edits import Outcome
from team_pitfalls.authoring.writer import Written
from team_pitfalls.base import globs
from team_pitfalls.base.fault import Fault
from team_pitfalls.base.names import IN_PROJECT
from team_pitfalls.base.text import counted, shorten
from team_pitfalls.checks.kinds import describe, kind_of, verb_of
from team_pitfalls.checks.proof import why_unreadable
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson, Repo
from team_pitfalls.recall.briefing import over_budget
from team_pitfalls.recall.ranking import look_alikes
from team_pitfalls.store.finding import PROJECT
from team_pitfalls.store.record import record_file
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.stack import layers_for, seen_from
from team_pitfalls.store.view import View


def similar_to(outcome: Outcome, written: Written, scope: Scope) -> list[Lesson]:
    """The lessons that a new one may repeat."""
    if outcome.result != "created":
        return []
    view = _view(written, scope, outcome.lesson.repo)
    retired = [each for each in view.stored if not each.active and not each.into]
    return look_alikes(view.layers, view.seen + retired, outcome.lesson)


def notes_on(outcome: Outcome, written: Written, similar: list[Lesson]) -> Iterator[str]:
    """What a write means for agents, where the author may not expect it."""
    result, lesson, _ = outcome
    for other in similar:
        yield f"It looks like {other.key}: {shorten(other.rule, 200)}"
        if not other.active:
            yield f"That one was retired: {shorten(other.reason or '', 200)}"
    similar = [each for each in similar if each.active and each.stored_in == lesson.stored_in]
    if similar:
        flag = "" if lesson.repo else " --general"
        yield f"If that is the same: pitfalls retire {lesson.key} --into {similar[0].key}{flag}"

    layers = [each for each in written.layers.values() if each.stored_in == lesson.stored_in]
    general = seen_from(None, (each for layer in layers for each in layer.lessons))
    if lesson.repo and lesson.key in general:
        is_lifted = result in ("retired", "deleted", "merged")
        yield "The general lesson applies here." if is_lifted else "It shadows the general lesson."
    for check in lesson.checks:
        if result in ("retired", "merged"):
            yield f"Its check is no longer in force ({describe(check)})."
        elif lesson.paths and _could_have_a_folder(check):
            yield "--path says when it is loaded. To limit the check to a folder, give: --in GLOB"

    if result != "created" or not lesson.in_force:
        return
    if lesson.level == "consider" and not lesson.load:
        yield "It loads when relevant; at --level directive, it would load always."
    for check in lesson.checks:
        yield f"Its check {_what_it_does(check, lesson)}."


def note_on_update(outcome: Outcome, is_added: bool) -> str | None:
    """What came of the check that an update gave, which is the lesson's last."""
    result, lesson, _ = outcome
    if result != "updated" or not lesson.checks or not lesson.in_force:
        return None
    does = _what_it_does(lesson.checks[-1], lesson)
    if is_added:
        return f"The added check {does}."
    return f"Its one check is now this: {describe(lesson.checks[-1])}. It {does}."


def why_hard_to_find(outcome: Outcome) -> str | None:
    """What to tell the author of a lesson that few requests would bring to mind."""
    if outcome.result != "created" or not outcome.lesson.lacks_phrases:
        return None
    flags = f"{outcome.lesson.key}{'' if outcome.lesson.repo else ' --general'}"
    return (
        "It has no phrases, so only its own words bring it to mind. Give three requests at which "
        "it should, and two in each other language of the team: "
        f"pitfalls update {flags} --when '…'"
    )


def globs_that_miss(outcome: Outcome, scope: Scope) -> Iterator[str]:
    """A warning for each of a new lesson's paths that matches no file of the project."""
    lesson = outcome.lesson
    if not lesson.paths or not lesson.repo or not scope.project or scope.named:
        return
    from team_pitfalls.git.facts import project_files

    files = project_files(scope.project)
    here = scope.relative(scope.cwd)
    for glob in lesson.paths:
        if files and globs.matches_none(glob, files):
            folders = ["**"] if here == "." else [here, "**"]
            others = (f"{folder}/{glob.lstrip('/')}" for folder in folders)
            better = [each for each in others if not globs.matches_none(each, files)]
            hint = (
                f", since a glob starts at the project's root; {better[0]} would"
                if better
                else " yet"
            )
            yield f"{glob} matches no file{hint}"


def missing_files_to_read(lesson: Lesson, scope: Scope) -> Iterator[str]:
    """A warning for each file that a check has agents read, and that this project lacks."""
    if scope.project and lesson.repo in scope.layers:
        for message in why_unreadable(lesson, scope.project):
            yield f"{lesson.key}: {message}"


def faults_met(written: Written) -> Iterator[Fault]:
    """What is wrong in the files that the writer read."""
    for layer in written.layers.values():
        yield from layer.faults


def budgets_passed(written: Written, scope: Scope) -> Iterator[str]:
    """A warning for each repo whose always-loaded lessons have outgrown the budget."""
    grown = [lesson.repo or scope.repo for _, lesson, _ in written.outcomes if lesson.always_loaded]
    for repo in dict.fromkeys(grown):
        if said := over_budget(_view(written, scope, repo).seen, repo, scope.settings.budget):
            yield said


def why_not_shared(written: Written) -> str | None:
    """What to tell the author of a general lesson that went into a project's own lessons."""
    for result, lesson, _ in written.outcomes:
        if result == "created" and lesson.repo is None and lesson.stored_in == PROJECT:
            return (
                f"A general lesson in this project's {IN_PROJECT}/ reaches no other repository. "
                "To share it, record it in a knowledge base of the team's instead: make one with "
                "`pitfalls init ~/lessons`, then run `pitfalls install --kb ~/lessons`."
            )
    return None


def has_hooks() -> bool:
    """Whether `install` was ever run, without which no check stops anything."""
    return os.path.exists(record_file())


def _could_have_a_folder(check: Check) -> bool:
    kind = kind_of(check)
    return "folder" in kind.facts(check) and not kind.scoped_by_paths and not check.has("in")


def _what_it_does(check: Check, lesson: Lesson) -> str:
    verb, examples = verb_of(check, lesson), len(check.catches + check.allows)
    return f"{verb}, and passed its {counted(examples, 'example')}" if examples else verb


def _view(written: Written, scope: Scope, repo: Repo) -> View:
    """The lessons as a repo now sees them."""
    bases = [
        each if repo in each.stack else each._replace(stack=layers_for(repo))
        for each in scope.bases
    ]
    return View(scope._replace(bases=tuple(bases)), opened=written.layers)
