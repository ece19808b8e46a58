"""The table of clients, each by the name of its file."""

from team_pitfalls.clients.claude import Claude
from team_pitfalls.clients.client import Client
from team_pitfalls.clients.codex import Codex
from team_pitfalls.clients.copilot import Copilot
from team_pitfalls.clients.cursor import Cursor
from team_pitfalls.clients.gemini import Gemini
from team_pitfalls.clients.openclaw import OpenClaw
from team_pitfalls.clients.opencode import OpenCode
from team_pitfalls.clients.qwen import Qwen

CLIENTS: dict[str, Client] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "copilot": Copilot(),
    "qwen": Qwen(),
    "opencode": OpenCode(),
    "openclaw": OpenClaw(),
    "cursor": Cursor(),
}
