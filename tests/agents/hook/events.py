"""A stand-in for an agent's client, which sends the hook events in the shape that client uses."""

import json
from dataclasses import dataclass

HOSTS = "claude", "codex", "gemini"
# Gemini has its own names for these events.
GEMINI_EVENT_NAMES = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}


@dataclass
class Reply:
    """What the hook answered. A part that it left out is an empty string."""

    context: str  # text for the model
    block: str  # why the call was denied, or why the agent may not stop yet
    notice: str  # text for the user
    ask: str  # why the user is asked to approve the call


class Client:
    """One conversation in one client.

    Only `run`, `script` and `write` really change files. The other methods just send events.
    """

    def __init__(self, world, host, session="one", cwd=None):
        self.world = world
        self.host = host
        self.session = session
        self.cwd = cwd or world.project
        self.shell_tool = "run_shell_command" if host == "gemini" else "Bash"
        self.options = {}  # passed to `World.pitfalls` when the hook is started

    def send(self, event, **fields):
        """Send an event, named as Claude Code names it, and check the shape of the reply."""
        if self.host == "gemini":
            event = GEMINI_EVENT_NAMES.get(event, event)
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd)}
        stdin = json.dumps(payload | fields, ensure_ascii=False)

        reply = self.world.pitfalls("hook", self.host, stdin=stdin, **self.options).json

        assert set(reply) <= {"decision", "reason", "hookSpecificOutput", "systemMessage"}
        assert reply.get("decision") == ("block" if "reason" in reply else None)
        output = reply.get("hookSpecificOutput", {"hookEventName": event})
        assert output["hookEventName"] == event
        return Reply(
            context=output.get("additionalContext") or "",
            block=reply.get("reason") or "",
            notice=reply.get("systemMessage") or "",
            ask=output.get("permissionDecisionReason", ""),
        )

    def start(self, source="startup"):
        """Start the conversation, and return all that the model is told up to the first prompt."""
        start_reply = self.send("SessionStart", source=source)
        prompt_reply = self.prompt("Hello")
        return start_reply.context + prompt_reply.context

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self, again=False, answer="Done."):
        """Try to end the turn. `again` says that a hook has already blocked this stop once."""
        field = "prompt_response" if self.host == "gemini" else "last_assistant_message"
        return self.send("Stop", stop_hook_active=again, **{field: answer})

    def shell(self, command, event="PreToolUse", **fields):
        """Announce a shell command."""
        tool_input = {"command": command}
        return self.send(event, tool_name=self.shell_tool, tool_input=tool_input, **fields)

    def ran(self, command, code=0, output="ok"):
        """Report that a shell command has ended with this exit code."""
        if self.host == "gemini":
            content = f"Output: {output}\n"
            if code:
                content += f"Exit Code: {code}\n"
            return self.shell(command, "PostToolUse", tool_response={"llmContent": content})

        if self.host == "codex":
            # Codex gives the exit code only in its transcript.
            item = {"type": "CommandExecution", "id": "exec-1", "exit_code": code}
            row = json.dumps({"payload": {"item": item}})
            transcript = self.world.write("rollout.jsonl", row, self.world.home)
            return self.shell(
                command,
                "PostToolUse",
                tool_use_id="exec-1",
                transcript_path=str(transcript),
                tool_response=output,
            )

        if code:
            return self.shell(command, "PostToolUseFailure", error=f"Exit code {code}\n{output}")
        return self.shell(command, "PostToolUse", tool_response={"stdout": output})

    def run(self, line, code=0):
        """Really run a shell line between its two events, and return the reply to the second."""
        assert not self.shell(line).block
        self.world.run("sh", "-c", line, cwd=self.cwd, code=code)
        return self.ran(line, code)

    def script(self, line):
        """Like `run`, but from a script on disk, so that the hook sees only the line's effects."""
        script = self.world.write("script.sh", line, self.world.root)
        return self.run(f"sh {script}")

    def write(self, name, text):
        """Really write a file with the edit tool, unless that is denied. Return the first reply."""
        reply = self.edit(name, text=text)
        if not reply.block:
            self.world.write(name, text)
            self.edit(name, text=text, event="PostToolUse")
        return reply

    def edit(self, *names, text="x", event="PreToolUse"):
        """Announce an edit. Only Codex can edit several files in one call."""
        paths = [str(self.world.project / name) for name in names]
        if self.host == "codex":
            updates = "".join(f"*** Update File: {path}\n@@\n+{text}\n" for path in paths)
            patch = f"*** Begin Patch\n{updates}*** End Patch\n"
            return self.send(event, tool_name="apply_patch", tool_input={"command": patch})

        tool = "write_file" if self.host == "gemini" else "Write"
        return self.send(event, tool_name=tool, tool_input={"file_path": paths[0], "content": text})

    def edited(self, name):
        """Send the events before and after an edit, and return all that the model is told."""
        reply_before = self.edit(name)
        reply_after = self.edit(name, event="PostToolUse")
        return reply_before.context + reply_after.context
