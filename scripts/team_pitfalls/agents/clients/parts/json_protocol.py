"""Replies in Claude Code's form, which most clients that run commands have adopted."""

from team_pitfalls.agents.clients.event import Event, Reply
from team_pitfalls.agents.clients.parts.tool_events import ToolEvents
from team_pitfalls.base.json_object import Json


class JsonProtocol(ToolEvents):
    """A client that starts our command for each event, and sends it the event as JSON."""

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        # Codex refuses a reply with any other key.
        answer: Json = {}
        if reply.notice:
            answer["systemMessage"] = reply.notice
        if reply.block:
            answer |= {"decision": "block", "reason": reply.block}
        elif event and (reply.context or reply.ask):
            output = {"hookEventName": event.name}
            if reply.context:
                output["additionalContext"] = reply.context
            if reply.ask:
                output |= {"permissionDecision": "ask", "permissionDecisionReason": reply.ask}
            answer["hookSpecificOutput"] = output
        return answer

    def write_event(self, event: Event) -> Json:
        name = self.list_event_names(event.kind)[0]
        payload: Json = {"hook_event_name": name, "session_id": event.session, "cwd": event.cwd}
        if event.command is None:
            return payload | {"prompt": event.text}
        return payload | {"tool_name": self.shell, "tool_input": {"command": event.command}}

    def read_reply(self, answer: Json) -> Reply:
        context = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        block = answer.get("reason", "") if answer.get("decision") == "block" else ""
        return Reply(context, block, answer.get("systemMessage", ""))
