"""The end of a turn. The review and the checks that are due then share one hold."""

from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import join_present
from team_pitfalls.clients.event import Reply
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.store.scope import Scope

MAX_TOLD = 10
REVIEW = (
    f"{MARK} Before you stop, review this turn. If you were corrected, or learned something that "
    "the next task needs, record it with pitfalls add, with a few --when 'a request at which it "
    "should come to mind'. Then run: pitfalls review --recorded KEY\n"
    "If not, run: pitfalls review --nothing 'the reason'"
)


def at_stop(call: Call, scope: Scope, gate: Gate) -> Reply:
    """Hold the stop once. After that, what is still unmet is the user's to know."""
    session = call.session
    owes_review = {
        "work": session.edited or session.corrected,
        "corrections": session.corrected,
        "off": False,
    }[scope.settings.review]
    binding, weaker = _unmet(call, scope, gate) if gate.cues.get("stop") else ([], [])

    if call.event.repeated or session.held or not (owes_review or binding):
        unmet = "\n".join([*binding, *weaker][:MAX_TOLD])
        return Reply(
            notice=unmet and f"team-pitfalls: the turn has ended, but not with these met.\n{unmet}"
        )
    session.mark_held()
    told = [f"{MARK} Before you stop: {each}" for each in [*binding, *weaker][:MAX_TOLD]]
    return Reply(block=join_present("\n", [*told, REVIEW if owes_review else ""]))


def note_files(call: Call, scope: Scope) -> None:
    """At a prompt: keep what tells, at the stop, whether any program has changed the files."""
    from team_pitfalls.git.fingerprint import fingerprint  # starts Git

    call.session.mark_files(fingerprint(scope.require_project()))


def _unmet(call: Call, scope: Scope, gate: Gate) -> tuple[list[str], list[str]]:
    """What constraints, and what weaker lessons, ask of a turn that has changed files."""
    # Most teams have no such check, and their stops do not wait for these imports.
    from team_pitfalls.checks.action import Action
    from team_pitfalls.checks.judge import Judge
    from team_pitfalls.enforce.check import note_fired
    from team_pitfalls.enforce.surroundings import InProject
    from team_pitfalls.git.fingerprint import fingerprint
    from team_pitfalls.store import rows

    session = call.session
    at_prompt = session.files_at_prompt
    if not session.edited_in_turn and at_prompt in (None, fingerprint(scope.require_project())):
        return [], []
    judge = Judge(rows.load("", gate.guards).lessons, skip=session.allowed)
    action = Action(around=InProject(scope), by_agent=True, ends_branch=True, ends_turn=True)
    found = judge.violations(action)
    if not session.held:
        note_fired(scope, found)
        session.mark_fired(scope.project, [each.lesson.key for each in found])

    first = {(each.lesson.key, each.check): each for each in reversed(found)}
    binding: list[str] = []
    weaker: list[str] = []
    for (key, _), violation in reversed(first.items()):
        (binding if violation.lesson.blocks else weaker).append(f"{key}: {violation.message}")
    return binding, weaker
