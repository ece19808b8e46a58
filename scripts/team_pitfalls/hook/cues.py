"""Making the gate: the cheap signs of everything that could concern a project's tool calls."""

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Cue
from team_pitfalls.checks.judge import broken_patterns
from team_pitfalls.checks.kind import kind_of
from team_pitfalls.hook.gate.gate import Cues, Gate, save_gate, stamp, watched
from team_pitfalls.lessons import layout as layers
from team_pitfalls.store.finding import REFERENCES
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View


def rebuild_gate(scope: Scope, repo_flag: str | None) -> tuple[Gate, View]:
    """A fresh gate, saved for the next hook, and the view that it was made from."""
    kb, project = str(scope.kb), scope.root
    files = [path for repo in {scope.repo, None} for path in layers.lesson_files(scope.kb, repo)]
    folders = [REFERENCES, layers.REPOS, *layers.folders(scope.kb, scope.repo)]
    stamps = stamp(watched(kb, project, [*folders, *files]))
    view = View(scope)
    guards, damage = view.enforced, [str(fault) for fault in view.faults]
    found: list[Cue] = []
    for lesson in guards:
        if broken := broken_patterns(lesson):
            damage.append(f"{lesson.key}: {broken}")
        elif lesson.check:
            found += kind_of(lesson.check).cues(lesson.check, lesson)
        found += (Cue("file", [[globs.literal_in(glob)]]) for glob in lesson.paths)
        if lesson.symptom:
            found.append(Cue("output", [[word] for word in lesson.symptom.lower().split()]))
    cues: Cues = {}
    for subject, groups in found:
        cues.setdefault(subject, []).append([list(group) for group in groups])
    notice = [f"team-pitfalls: some lessons in {kb} may not be in force. Run: pitfalls lint"]
    gate = Gate(kb, project, cues, "\n".join(notice + damage[:5]) if damage else "")
    save_gate(gate, repo_flag, stamps)
    return gate, view
