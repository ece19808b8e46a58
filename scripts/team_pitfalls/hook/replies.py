"""The reply to each kind of event, for every client.

Each kind imports what it alone needs, since a prompt runs no check and a denial ranks nothing.
"""

from typing import TYPE_CHECKING

from team_pitfalls.base.text import clip, join_present
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, Reply
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.lessons.key import keys_allowed_in
from team_pitfalls.store import sessions
from team_pitfalls.store.scope import Scope, scope_with

if TYPE_CHECKING:
    from team_pitfalls.hook.request import ReadRequest

MAX_TOKENS = 2490  # the clients cut a reply at 10,000 bytes


def decide(call: Call, read_request: "ReadRequest") -> Reply:
    """The reply to an event that the gate has let in."""
    scope = scope_with(call.kbs, call.event.cwd, call.repo)
    gate = call.gate
    if gate is None:
        from team_pitfalls.hook.cues import rebuild_gate

        gate = rebuild_gate(scope, call.repo)

    if call.event.kind == BEFORE:
        from team_pitfalls.hook.tool_replies import before_tool

        reply = before_tool(call, scope, gate, read_request)
    elif call.event.kind == AFTER:
        from team_pitfalls.hook.tool_replies import after_tool

        reply = after_tool(call, scope, gate)
    elif scope.project is None:
        reply = Reply()
    elif call.event.kind == START:
        reply = _at_start(call, scope)
    elif call.event.kind == PROMPT:
        reply = _at_prompt(call, scope, gate)
    else:
        from team_pitfalls.hook.stop import at_stop

        reply = at_stop(call, scope, gate)
    notice = join_present("\n", [reply.notice, gate.notice])
    context, block, ask = (
        clip(text, MAX_TOKENS) for text in (reply.context, reply.block, reply.ask)
    )
    return Reply(context, block, notice, ask)


def _at_start(call: Call, scope: Scope) -> Reply:
    from team_pitfalls.hook.auto_sync import sync_if_due
    from team_pitfalls.hook.briefer import PRECHECK, Briefer

    event, client = call.event, call.client
    is_repeat = client.repeats_the_start and client.hears(event)
    if not event.agent and not (is_repeat and PRECHECK in call.session.shown_to("")):
        sessions.clean_up(scope.state)
        sync_if_due(scope)
    if event.resumes:
        call.session.mark_resumed()
    if event.keeps_context and Briefer(call, scope).is_up_to_date():
        return Reply()
    if not is_repeat:
        call.session.start_context(event.agent)
    return Reply(Briefer(call, scope).precheck("") if client.hears(event) else "")


def _at_prompt(call: Call, scope: Scope, gate: Gate) -> Reply:
    if not call.event.text:
        return Reply()  # our own request for a review, which some clients hand back as a prompt
    is_first = not call.session.has_a_past or bool(call.event.agent)
    if call.event.agent:  # what a subagent is told is not the user's word
        return _about_prompt(call, scope, is_first)
    call.session.start_turn(keys_allowed_in(call.event.text))
    if not gate.cues.get("stop"):
        return _about_prompt(call, scope, is_first)
    from team_pitfalls.base.forks import meanwhile
    from team_pitfalls.hook.stop import note_files

    with meanwhile(lambda: note_files(call, scope)):
        return _about_prompt(call, scope, is_first)


def _about_prompt(call: Call, scope: Scope, is_first: bool) -> Reply:
    from team_pitfalls.hook.briefer import Briefer

    return Reply(Briefer(call, scope).about_prompt(is_first))
