"""The table of clients, by the name that commands and hooks use for each."""

from team_pitfalls.clients import claude, codex, copilot, cursor, gemini, openclaw, opencode, qwen
from team_pitfalls.clients.client import Client

CLIENTS: dict[str, Client] = {
    "claude": claude.CLIENT,
    "codex": codex.CLIENT,
    "gemini": gemini.CLIENT,
    "copilot": copilot.CLIENT,
    "qwen": qwen.CLIENT,
    "opencode": opencode.CLIENT,
    "openclaw": openclaw.CLIENT,
    "cursor": cursor.CLIENT,
}
