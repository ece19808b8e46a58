"""Where each client keeps its conversations, and what the rows in them mean."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from team_pitfalls.lessons.lesson import Json
from team_pitfalls.lessons.repo import repo_name
from team_pitfalls.store.finding import project_root, read_or_empty
from team_pitfalls.store.scope import Scope

_PLACES = {
    "claude": "projects/*/*.jsonl",
    "codex": "sessions/*/*/*/rollout-*.jsonl",
    "gemini": "tmp/*/chats/session-*.jsonl",
}


class Message(NamedTuple):
    """`role` is "user", "agent", "ran" with a command, or "failed" with its output."""

    role: str
    text: str
    id: str | None = None  # ties a failure to its command, and tells a repeated row


def client_folder(client: str) -> Path:
    """Where a client keeps a user's settings and conversations."""
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}.get(client, "")
    home = os.environ.get("GEMINI_CLI_HOME") if client == "gemini" else None
    return Path(os.environ.get(variable) or Path(home or Path.home(), f".{client}"))


def searched() -> list[Path]:
    """The patterns under which transcripts are sought."""
    return [client_folder(client) / pattern for client, pattern in _PLACES.items()]


def find_transcripts(scope: Scope) -> list[Path]:
    """The repo's transcripts, oldest first."""
    files = (f for client, place in _PLACES.items() for f in client_folder(client).glob(place))
    ours = (file for file in files if file.is_file() and _is_about(file, scope))
    return sorted(ours, key=os.path.getmtime)


def messages_in(row: Json) -> Iterator[Message]:
    """What one row says, whichever client wrote it."""
    reader: Callable[[Json], Iterator[Message]]
    reader = _codex if "payload" in row else _claude if "message" in row else _gemini
    return reader(row)


def _is_about(file: Path, scope: Scope) -> bool:
    if scope.project is None:
        return False
    with file.open("rb") as stream:
        head = stream.read(200_000).decode(errors="replace")
    root = str(scope.project)
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()
    named = re.search(r'"cwd": ?("(?:[^"\\\n]|\\["\\/]|\\u[0-9a-f]{4})*")', head)
    cwd = read_or_empty(str(file.parents[1] / ".project_root")).strip() or (
        named and json.loads(named[1])
    )
    if cwd and (found := project_root(cwd)) and os.path.isdir(cwd):
        return found == root or repo_name(found, scope.settings.repos) == scope.repo
    in_its_folder = file.parent.name == re.sub("[^A-Za-z0-9]", "-", root)
    return in_its_folder or digest in head[:1000] or f"{cwd}/".startswith(f"{root}/")


def _claude(row: Json) -> Iterator[Message]:
    if row.get("isMeta") or row.get("isCompactSummary"):
        return
    content = row["message"].get("content")
    parts: list[Json] = (
        [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    )
    for part in parts:
        if part.get("type") == "text" and not row.get("isSidechain"):
            yield Message("user" if row.get("type") == "user" else "agent", part["text"])
        elif part.get("name") == "Bash":
            yield Message("ran", part["input"].get("command", ""), part.get("id"))
        elif part.get("is_error") and (output := _text(part.get("content"))).startswith(
            "Exit code"
        ):
            yield Message("failed", output, part.get("tool_use_id"))


def _codex(row: Json) -> Iterator[Message]:
    item = row["payload"].get("item") or {}
    role = {"UserMessage": "user", "AgentMessage": "agent"}.get(item.get("type", ""))
    if role:
        yield Message(role, _text(item.get("content")), item.get("id"))
    elif item.get("type") == "CommandExecution" and item.get("exit_code"):
        yield Message("ran", item["command"][-1], item.get("id"))
        yield Message("failed", item.get("aggregated_output") or "", item.get("id"))


def _gemini(row: Json) -> Iterator[Message]:
    if row.get("type") not in ("user", "gemini"):
        return
    if text := _text(row.get("content")):
        yield Message("user" if row["type"] == "user" else "agent", text, row.get("id"))
    for call in row.get("toolCalls") or []:
        if call.get("name") == "run_shell_command":
            yield Message("ran", call["args"].get("command", ""), call.get("id"))
    for part in row["content"] if isinstance(row.get("content"), list) else []:
        result = part.get("functionResponse") or {}
        output = str(result.get("response", {}).get("output"))
        if failed := re.search(r"(?ms)^Output: (.*)^Exit Code: [1-9]", output):
            yield Message("failed", failed[1], result.get("id"))


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, (part.get("text") for part in content)))
    return content or ""
