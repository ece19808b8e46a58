"""Events in the shape that each client sends them."""

import json
from dataclasses import dataclass

HOSTS = "claude", "codex", "gemini"
GEMINI = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}


@dataclass
class Reply:
    context: str
    block: str
    notice: str
    ask: str


class Client:
    def __init__(self, world, host, session="one", cwd=None):
        self.world, self.host, self.session, self.cwd = world, host, session, cwd or world.project
        self.shell_tool = "run_shell_command" if host == "gemini" else "Bash"
        self.options = {}

    def send(self, event, **fields):
        event = GEMINI.get(event, event) if self.host == "gemini" else event
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd)}
        stdin = json.dumps(payload | fields, ensure_ascii=False)
        reply = self.world.pitfalls("hook", self.host, stdin=stdin, **self.options).json
        assert set(reply) <= {"decision", "reason", "hookSpecificOutput", "systemMessage"}
        assert reply.get("decision") == ("block" if "reason" in reply else None)
        output = reply.get("hookSpecificOutput", {"hookEventName": event})
        assert output["hookEventName"] == event
        texts = output.get("additionalContext"), reply.get("reason"), reply.get("systemMessage")
        return Reply(*(text or "" for text in texts), output.get("permissionDecisionReason", ""))

    def start(self, source="startup"):
        """What the model has been told by the time that it reads the first prompt."""
        return self.send("SessionStart", source=source).context + self.prompt("Hello").context

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self, again=False, answer="Done."):
        field = "prompt_response" if self.host == "gemini" else "last_assistant_message"
        return self.send("Stop", stop_hook_active=again, **{field: answer})

    def shell(self, command, event="PreToolUse", **fields):
        return self.send(
            event, tool_name=self.shell_tool, tool_input={"command": command}, **fields
        )

    def ran(self, command, code=0, output="ok"):
        if self.host == "gemini":
            content = f"Output: {output}\n" + f"Exit Code: {code}\n" * bool(code)
            return self.shell(command, "PostToolUse", tool_response={"llmContent": content})
        if self.host == "codex":
            item = {"type": "CommandExecution", "id": "exec-1", "exit_code": code}
            log = self.world.write(
                "rollout.jsonl", json.dumps({"payload": {"item": item}}), self.world.home
            )
            fields = {"tool_use_id": "exec-1", "transcript_path": str(log), "tool_response": output}
            return self.shell(command, "PostToolUse", **fields)
        if code:
            return self.shell(command, "PostToolUseFailure", error=f"Exit code {code}\n{output}")
        return self.shell(command, "PostToolUse", tool_response={"stdout": output})

    def run(self, line, code=0):
        """Really run a line of the test's own between its two hooks, and give the second reply."""
        assert not self.shell(line).block
        self.world.run("sh", "-c", line, cwd=self.cwd, code=code)
        return self.ran(line, code)

    def script(self, line):
        """The same, as a script on disk, whose lines no hook can read."""
        return self.run(f"sh {self.world.write('script.sh', line, self.world.root)}")

    def write(self, name, text):
        """Really write a file with the edit tool, unless that is denied. Gives the first reply."""
        before = self.edit(name, text=text)
        if not before.block:
            self.world.write(name, text)
            self.edit(name, text=text, event="PostToolUse")
        return before

    def edit(self, *names, text="x", event="PreToolUse"):
        paths = [str(self.world.project / name) for name in names]
        if self.host == "codex":
            files = "".join(f"*** Update File: {path}\n@@\n+{text}\n" for path in paths)
            patch = {"command": f"*** Begin Patch\n{files}*** End Patch\n"}
            return self.send(event, tool_name="apply_patch", tool_input=patch)
        tool = "write_file" if self.host == "gemini" else "Write"
        return self.send(event, tool_name=tool, tool_input={"file_path": paths[0], "content": text})

    def edited(self, name):
        """What the model is told around an edit that goes through."""
        return self.edit(name).context + self.edit(name, event="PostToolUse").context
