"""Telling an agent, once, that its commit or push lacks a lesson which it has recorded."""

from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.projects import find_project_of_folder
from team_pitfalls.base.names import IN_PROJECT, MARK
from team_pitfalls.checks.shell.command import UNKNOWN
from team_pitfalls.enforce.actions import is_commit_or_push
from team_pitfalls.git.run import try_git
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.markdown.parse import parse
from team_pitfalls.lessons.layout import get_lesson_path
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.places import PROJECT


def describe_left_out_lessons(call: Call, scope: Scope) -> str:
    """After a commit or a push in this project, name the recorded lessons that HEAD lacks."""
    folders = {
        command.cwd for command in call.event.read_script().commands if is_commit_or_push(command)
    }
    is_here = any(
        UNKNOWN not in folder and find_project_of_folder(scope, folder) == scope.project
        for folder in folders
    )
    if not is_here or call.event.passed is False:
        return ""
    keys = call.session.unaccounted_keys
    call.session.mark_accounted_for(keys)
    recorded = [
        lesson
        for lesson in View(scope).stored
        if lesson.stored_in == PROJECT and lesson.key in keys
    ]
    left_out = sorted({lesson.key for lesson in recorded if not _is_committed(lesson, scope)})
    if not left_out:
        return ""
    return (
        f"{MARK} You recorded {', '.join(left_out)}, but no commit has that, so no teammate will. "
        f"Commit {IN_PROJECT}/ too, or tell the user why not.\n"
    )


def _is_committed(lesson: Lesson, scope: Scope) -> bool:
    """Whether HEAD has a lesson as it is now, apart from its sightings."""
    path = get_lesson_path(lesson)
    text = try_git(scope.require_project(), "show", f"HEAD:{IN_PROJECT}/{path}") or ""
    committed = [
        old._replace(seen=(), stored_in=PROJECT) for old in parse(path, f"{text}\n").lessons
    ]
    return lesson.without_sightings() in committed
