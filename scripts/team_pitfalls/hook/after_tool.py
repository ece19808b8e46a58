"""The reply after a tool has run: what it broke, known fixes, and what was put off until now."""

from pathlib import Path

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import MARK
from team_pitfalls.checks.judge import Violation
from team_pitfalls.clients.event import Reply
from team_pitfalls.enforce.marks import mark
from team_pitfalls.enforce.own_work import OwnWork
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import Gate, matches_a_cue
from team_pitfalls.hook.projects import Project, Projects
from team_pitfalls.hook.recording import record
from team_pitfalls.hook.telling import describe, note_fired, notice_of_unchecked, with_full_paths
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN
from team_pitfalls.shell.script import read_shell
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.work import is_work

_LEAD = f"{MARK} What changed during this call goes against "
_MEND = "Mend it now: a commit or a push with it is denied. "
_NOT_YOURS = "If this was not you, leave it and tell the user.\n"
# These may take files from a commit, and leave no record of which.
_TAKE_FROM_A_COMMIT = "git checkout", "git cherry-pick", "git merge", "git restore"


def after_tool(call: Call, scope: Scope, gate: Gate) -> Reply:
    """The call cannot be undone, so the agent is told the places to mend."""
    projects = Projects(call, scope, gate)
    watched = [projects.at(Path(root)) for root in call.looks]
    call.reply_so_far = lambda: Reply(_report(call, watched))
    for project in watched:
        _check_changes(call, project)
        note_fired(call, project, _not_told_yet(call, project))
    record(call, scope, gate)

    context = _report(call, watched) + call.handed_over.get("warnings", "")
    files = call.handed_over.get("files", [])
    failure = "" if call.event.passed else call.event.text
    if scope.project and (files or failure):
        from team_pitfalls.hook.briefer import Briefer  # opens the cache

        context += Briefer(call, scope).about_tool(files, failure)
    return Reply(context, notice=notice_of_unchecked(call, watched))


def _check_changes(call: Call, project: Project) -> None:
    root = str(project.scope.project)
    snapshot = call.handed_over["snapshots"][root]
    own_work = OwnWork(project.scope, call.session)
    look = call.looks[root]
    changes = own_work.changes_between(snapshot, look, _name_sources(call, snapshot, look))
    watched = [change for change in changes if matches_a_cue(snapshot["cues"], change.path)]
    made = [change for change in watched if is_work(change.path) and change.is_own]

    enforcer = project.enforcer
    action = own_work.action(watched)
    enforcer.check_new_work(action)
    enforcer.found = own_work.without_undoing(enforcer.found, enforcer.judge, action)
    enforcer.remember_allowed(made)

    # A file that Git has merged is not the agent's work, but may have a line of the agent's.
    made += [violation.change for violation in enforcer.breaches if violation.change]
    own_work.note_made(made)
    own_work.log.note_breaches(map(mark, enforcer.breaches))
    if made:
        call.session.mark_edited(root)


def _name_sources(call: Call, snapshot: Json, look: Json) -> list[str]:
    """The revisions that Git may have taken files from during the call."""
    line = call.event.command or ""
    named = []
    for command in read_shell(line, call.event.cwd, call.event.language).commands:
        arguments = read_arguments(command.words)
        if arguments.name in _TAKE_FROM_A_COMMIT:
            named += [*arguments.own[:1], *arguments.values("--source")]
    for stash in snapshot["stashes"]:
        if "stash" in line or stash not in look["stashes"]:
            named += [stash, f"{stash}^3"]  # its third parent has the untracked files
    return [revision for revision in named if UNKNOWN not in revision]


def _not_told_yet(call: Call, project: Project) -> list[Violation]:
    warned = call.handed_over.get("warned", [])
    return [
        each for each in project.enforcer.breaches if [each.lesson.key, each.path] not in warned
    ]


def _report(call: Call, projects: list[Project]) -> str:
    found = []
    for project in projects:
        found += with_full_paths(_not_told_yet(call, project), project, call)
    if not found:
        return ""
    advice = _MEND if any(violation.lesson.blocks for violation in found) else ""
    return describe(_LEAD, found) + advice + _NOT_YOURS
