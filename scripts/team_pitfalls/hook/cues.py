"""Making the gate: the cheap signs of everything that could concern a project's tool calls."""

from collections.abc import Iterator

from team_pitfalls.base.disk import PACKAGE, stamp
from team_pitfalls.base.names import HANDOFF, SETTINGS
from team_pitfalls.checks.kind import Cue
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.checks.proof import why_broken, why_off
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.git.folders import config_file
from team_pitfalls.hook.gate.gate import Cues, Gate, save_gate
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.layout import REPOS
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.readers import reader_words
from team_pitfalls.shell.writers import writer_words
from team_pitfalls.store import rows
from team_pitfalls.store.ledger import has_a_transaction
from team_pitfalls.store.listing import folders, lesson_files
from team_pitfalls.store.merge_driver import register_in_fresh_clones
from team_pitfalls.store.scope import Scope, outer_project

# An upgrade replaces files in these folders of ours, and so makes a new gate.
_CODE = (
    "checks",
    "checks/conditions",
    "checks/kinds",
    "formats",
    "hook",
    "hook/gate",
    "lessons",
    "shell",
)


def rebuild_gate(scope: Scope, repo_flag: str | None) -> Gate:
    """A fresh gate, saved for the next hook."""
    for base in scope.bases:
        if has_a_transaction(base.folder):
            from team_pitfalls.authoring.saving import settle  # there hardly ever is one

            settle(base.folder)
    register_in_fresh_clones(scope.bases)  # before the stamps, since Git's config has one
    stamps = {path: stamp(path) for path in _sources(scope)}
    view = ProjectView(scope)
    damage = [str(fault) for fault in view.faults if fault.may_lose_a_check]
    cues: Cues = {}
    known = set()
    for lesson in view.enforced:
        damage += why_off(lesson)
        for subject, groups in _cues_of(lesson):
            cue = [list(group) for group in groups]
            if (subject, str(cue)) not in known:  # many checks have the same
                known.add((subject, str(cue)))
                cues.setdefault(subject, []).append(cue)

    if scope.project and outer_project(scope.project):
        cues["file"] = [[]]  # its files answer to lessons that this gate does not know

    notice = ""
    if damage:
        lead = f"team-pitfalls: some lessons in {scope.kb} may not be in force. Run: pitfalls lint"
        notice = "\n".join([lead, *damage[:5]])
    guards = Document(
        "", lessons=tuple(each for each in view.enforced if each.checks or each.paths)
    )
    saved = {"stamps": stamps, "cues": cues, "notice": notice, "review": scope.settings.review}
    saved |= {"writers": writer_words(), "readers": reader_words()}
    kbs = {base.kind: str(base.folder) for base in scope.bases}
    project = str(scope.project) if scope.project else None
    return save_gate(kbs, project, repo_flag, saved | {"guards": rows.dump(guards)})


def _cues_of(lesson: Lesson) -> Iterator[Cue]:
    for check in lesson.checks:
        if not why_broken(check):
            yield from kind_of(check).cues(check, lesson)
    yield from map(Cue.for_glob, lesson.paths)
    if lesson.symptom:
        yield Cue("output", [[word] for word in lesson.symptom.lower().split()])


def _sources(scope: Scope) -> Iterator[str]:
    """The files and folders that a gate is made from."""
    for folder in _CODE:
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
