"""The replies before a tool runs, and after."""

from team_pitfalls.clients.event import BEFORE, Event, Reply
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.gate.line import Line
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.hook.request import ReadRequest
from team_pitfalls.hook.tools import Project, ToolCall
from team_pitfalls.store import rows
from team_pitfalls.store.scope import Scope


def before_tool(call: Call, scope: Scope, gate: Gate, read_request: ReadRequest) -> Reply:
    """A denial; or warnings, and the lessons for the files that it changes."""
    tool = _judged(call, scope, gate)
    refusal = tool.refusal()
    if refusal and refusal.block:
        return refusal

    line = call.event.command or ""
    if Line(line).may_loosen():
        from team_pitfalls.hook.loosening import why_denied  # loads the writer

        if denial := why_denied(line, scope, call.session, read_request):
            return Reply(block=denial)

    reply = refusal or Reply()
    if call.is_spare:
        return reply
    tool.note_reads()
    if tool.unchecked:
        reply.notice = f"team-pitfalls did not check all of this call: {'; '.join(tool.unchecked)}."
    if BEFORE in call.client.deaf_at:
        keys = {violation.lesson.key for violation in tool.violations}
        call.session.put_off_warnings(_name_of(call.event), keys)
    else:
        reply.context = tool.warnings() + _lessons_for(call, scope, tool.files_with_lessons())
    return reply


def after_tool(call: Call, scope: Scope, gate: Gate) -> Reply:
    """Known fixes for a failure; and what a client would not take before the call."""
    from team_pitfalls.hook.recording import record

    record(call, scope, gate)
    if BEFORE not in call.client.deaf_at:
        return Reply(_lessons_for(call, scope, []))
    # By now the old text of a file is gone, so what was found before the call decides.
    tool = _judged(call, scope, gate)
    warnings = tool.warnings(only=call.session.warnings_put_off(_name_of(call.event)))
    return Reply(warnings + _lessons_for(call, scope, tool.files_with_lessons()))


def _judged(call: Call, scope: Scope, gate: Gate) -> ToolCall:
    return ToolCall(call, Project(scope, rows.load("", gate.guards).lessons))


def _lessons_for(call: Call, scope: Scope, files: list[str]) -> str:
    failure = "" if call.event.passed else call.event.text
    if not scope.project or not (failure or files):
        return ""
    from team_pitfalls.hook.briefer import Briefer  # opens the cache

    return Briefer(call, scope).about_tool(files, failure)


def _name_of(event: Event) -> str:
    return event.command or " ".join(name for name, _ in [*event.edits, *event.tools])
