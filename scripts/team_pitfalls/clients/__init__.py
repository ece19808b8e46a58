"""The agent clients, a file each. The gate loads them, so they import nothing slow."""

from team_pitfalls.clients.claude import Claude
from team_pitfalls.clients.client import Client
from team_pitfalls.clients.codex import Codex
from team_pitfalls.clients.gemini import Gemini

CLIENTS: dict[str, Client] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
}
