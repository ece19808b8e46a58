"""Which clients there are, and how to import one of them.

A hook imports only its own client. With all of them, the quickest hook is about a tenth
slower. Other code uses `CLIENTS` in table.py.
"""

from team_pitfalls.agents.clients.client import Client

CLIENT_NAMES = "claude", "codex", "gemini", "copilot", "qwen", "opencode", "openclaw", "cursor"


def load_client(name: str) -> Client:
    match name:
        case "claude":
            from team_pitfalls.agents.clients.claude import CLIENT
        case "codex":
            from team_pitfalls.agents.clients.codex import CLIENT
        case "gemini":
            from team_pitfalls.agents.clients.gemini import CLIENT
        case "copilot":
            from team_pitfalls.agents.clients.copilot import CLIENT
        case "qwen":
            from team_pitfalls.agents.clients.qwen import CLIENT
        case "opencode":
            from team_pitfalls.agents.clients.opencode import CLIENT
        case "openclaw":
            from team_pitfalls.agents.clients.openclaw import CLIENT
        case "cursor":
            from team_pitfalls.agents.clients.cursor import CLIENT
        case _:
            raise KeyError(name)
    return CLIENT
