"""Building the gate from the cues of every lesson that could concern a project's tool calls."""

from collections.abc import Iterator

from team_pitfalls.agents.hook.gate.gate import Cues, Gate, save_gate
from team_pitfalls.base.disk import PACKAGE
from team_pitfalls.base.globs import find_required_literal
from team_pitfalls.base.names import HANDOFF, SETTINGS
from team_pitfalls.checks.kind import Cue
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.checks.proof import explain_broken_check, explain_disabled_checks
from team_pitfalls.git.folders import config_file
from team_pitfalls.knowledge.handoff.read import keep_out_of_commits
from team_pitfalls.knowledge.layers import rows
from team_pitfalls.knowledge.layers.listing import folders, lesson_files
from team_pitfalls.knowledge.layers.merge_driver import register_in_fresh_clones
from team_pitfalls.knowledge.layers.scope import Scope, find_outer_project
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.precheck.editions import save_edition
from team_pitfalls.knowledge.precheck.lines import make_mark
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.layout import REPOS
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.file_copies import delete_public_copies
from team_pitfalls.state.freshness import make_cache_key_for_files
from team_pitfalls.state.ledger import has_pending_transaction


def rebuild_gate(scope: Scope, repo_flag: str | None) -> Gate:
    """Build a fresh gate, and save it for the next hook."""
    for base in scope.bases:
        if has_pending_transaction(base.folder):
            from team_pitfalls.knowledge.writer.saving import settle  # This is hardly ever needed.

            settle(base.folder)
    if scope.project:
        delete_public_copies(scope.project)
        keep_out_of_commits(scope.project)
    # This may change Git's config, which is one of the sources, so it must come before the key.
    register_in_fresh_clones(scope.bases)
    sources = list(_list_sources(scope))
    # The key is made before the sources are read, so that an edit in between makes the gate stale.
    cache_key = make_cache_key_for_files(sources)
    view = View(scope)
    problems = [str(fault) for fault in view.faults if fault.may_lose_a_check]
    cues: Cues = {}
    seen_cues = set()  # Many checks have the same cue.
    for lesson in view.enforced:
        problems += explain_disabled_checks(lesson)
        for subject, groups in _collect_cues(lesson):
            cue = [list(group) for group in groups]
            identity = subject, str(cue)
            if identity not in seen_cues:
                seen_cues.add(identity)
                cues.setdefault(subject, []).append(cue)

    if scope.project and find_outer_project(scope.project):
        # The outer project's lessons apply to these files too, and this gate does not know them.
        # An empty cue matches every file.
        cues["file"] = [[]]

    notice = ""
    if problems:
        lead = f"team-pitfalls: some lessons in {scope.kb} may not be in force. Run: pitfalls lint"
        notice = "\n".join([lead, *problems[:5]])
    lessons = tuple(lesson for lesson in view.enforced if lesson.checks or lesson.paths)
    saved = {
        "sources": sources,
        "cache_key": cache_key,
        "repo": scope.repo or "",
        "edition": save_edition(view),
        "last_day": min((lesson.until for lesson in view.in_force if lesson.until), default=None),
        "cues": cues,
        "path_lessons": [
            [find_required_literal(glob), make_mark(lesson)]
            for lesson in lessons
            if lesson.loaded_with_its_files
            for glob in lesson.paths
        ],
        "notice": notice,
        "review": scope.settings.review,
        "guards": rows.dump(Document("", lessons=lessons)),
    }
    kbs = {base.kind: str(base.folder) for base in scope.bases}
    project = str(scope.project) if scope.project else None
    return save_gate(kbs, project, repo_flag, saved)


def _collect_cues(lesson: Lesson) -> Iterator[Cue]:
    for check in lesson.checks:
        if not explain_broken_check(check):
            yield from get_kind(check).make_cues(check, lesson)
    yield from map(Cue.for_glob, lesson.paths)
    if lesson.symptom:
        yield Cue("output", [[word] for word in lesson.symptom.lower().split()])


def _list_sources(scope: Scope) -> Iterator[str]:
    """Yield the files and folders that a gate is made from."""
    # These hold code that shapes a gate but no other cache. An upgrade replaces files in them.
    for folder in "checks/shell", "knowledge/precheck", "agents/hook", "agents/hook/gate":
        yield f"{PACKAGE}/{folder}"
    if scope.project:
        yield f"{scope.project}/{HANDOFF}"
        yield config_file(scope.project)
    for base in scope.bases:
        paths = [SETTINGS, REPOS]
        for repo in base.stack:
            paths += folders(base.folder, repo) + lesson_files(base.folder, repo)
        for path in paths:
            yield f"{base.folder}/{path}"
