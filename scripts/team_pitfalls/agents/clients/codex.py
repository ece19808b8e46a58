"""Codex."""

import json
import os
import re
from collections.abc import Iterator

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Message
from team_pitfalls.agents.clients.parts.config import OUR_COMMAND, ProjectRoot
from team_pitfalls.agents.clients.parts.json_config import JsonConfig
from team_pitfalls.agents.clients.parts.json_protocol import JsonProtocol
from team_pitfalls.agents.clients.parts.tool_events import extract_text, parse_patch_edits
from team_pitfalls.agents.clients.parts.transcripts import Transcripts
from team_pitfalls.base.json_object import JSON_SHAPE_ERRORS, Json
from team_pitfalls.base.names import ALLOWED_VERBS
from team_pitfalls.base.system import resolve_real_path

_TAIL_BYTES = 4_000_000
_EVENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    "Stop": STOP,
}


class CodexProtocol(JsonProtocol):
    events = _EVENTS
    shell = "Bash"
    editors = ("apply_patch",)
    # `readers` is empty because Codex has no tool for reading files. `can_ask` is off because Codex
    # runs the tool when a hook tells it to ask the user.
    answer_field = "last_assistant_message"
    session_variable = "CODEX_SESSION_ID"

    def read_edits(self, event: Event, payload: Json) -> None:
        event.edits = parse_patch_edits(event, payload["tool_input"]["command"])

    def read_run(self, event: Event, payload: Json) -> None:
        if event.kind != AFTER:
            return
        event.text = str(payload.get("tool_response", ""))
        code = _read_exit_code(
            payload.get("transcript_path") or "", payload.get("tool_use_id") or ""
        )
        if code is not None:
            event.passed = code == 0


class CodexConfig(JsonConfig):
    project_markers = (".codex",)
    folder_name = ".codex"
    folder_variable = "CODEX_HOME"
    settings_file = "hooks.json"
    needs_approval = "Approve the hooks with /hooks in Codex. Until then it skips them in silence."

    def own_files(self, project: ProjectRoot, command: str) -> dict[str, tuple[str, str]]:
        import shlex  # Imported here to keep the gate quick.

        # Without this list, a rule covers any program of that name, wherever it lies.
        program_paths = [word for word in shlex.split(command)[:1] if word.endswith("/pitfalls")]
        paths_json = json.dumps(program_paths, ensure_ascii=False)
        text = f'host_executable(name="pitfalls", paths={paths_json})\n'
        for verb in ALLOWED_VERBS:
            text += f'prefix_rule(pattern=["pitfalls", "{verb}"], decision="allow")\n'
        return {f"{self.folder(project)}/rules/pitfalls.rules": ("the permission to record", text)}

    def has_approved(self, hooks_file: str, cwd: str) -> bool | None:
        # Imported here to keep the gate quick.
        from team_pitfalls.agents.clients.codex_server import list_hooks

        hooks = list_hooks(cwd)
        if hooks is None:
            return None
        approvals = []
        for hook in hooks:
            is_in_the_file = resolve_real_path(hook["sourcePath"]) == resolve_real_path(hooks_file)
            if is_in_the_file and re.search(OUR_COMMAND, hook.get("command") or ""):
                approvals.append(hook["enabled"] and hook["trustStatus"] in ("trusted", "managed"))
        # Codex lists no hooks at all for a project that is not trusted.
        return bool(approvals) and all(approvals)

    def list_hook_switch_files(self, project: ProjectRoot) -> list[str]:
        config_files = [f"{self.folder(place)}/config.toml" for place in (None, project)]
        return ["/etc/codex/config.toml", *config_files, "/etc/codex/managed_config.toml"]

    def hooks_are_on(self, settings: Json) -> bool | None:
        features = settings.get("features", {})
        is_enabled: bool | None = features.get("hooks", features.get("codex_hooks"))
        return is_enabled


class CodexTranscripts(Transcripts):
    globs = "sessions/*/*/*/rollout-*.jsonl", "archived_sessions/**/rollout-*.jsonl"

    def parse_row(self, row: Json) -> Iterator[Message]:
        item = row.get("payload", {}).get("item") or {}
        item_id = item.get("id")
        if item.get("type") == "UserMessage":
            yield Message("user", extract_text(item.get("content")), item_id)
        elif item.get("type") == "AgentMessage":
            yield Message("agent", extract_text(item.get("content")), item_id)
        elif item.get("type") == "CommandExecution" and item.get("exit_code"):
            yield Message("ran", item["command"][-1], item_id)
            yield Message("failed", item.get("aggregated_output") or "", item_id)


def _read_exit_code(transcript: str, call_id: str) -> int | None:
    """Read a command's exit code from the transcript, since the event does not include it."""
    if not call_id or not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        rows = [row for row in file if call_id.encode() in row and b"CommandExecution" in row]
    for row in reversed(rows):
        try:
            item = json.loads(row)["payload"]["item"]
            if item["id"] == call_id:
                return int(item["exit_code"])
        except JSON_SHAPE_ERRORS:
            continue
    return None


_PROTOCOL = CodexProtocol()
_CONFIG = CodexConfig(_PROTOCOL)
CLIENT = Client("Codex", _PROTOCOL, _CONFIG, CodexTranscripts(_CONFIG))
