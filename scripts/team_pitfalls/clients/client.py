"""The interface that each client's adapter implements, as a module of this folder."""

TYPE_CHECKING = False  # importing typing would cost every hook half a Python start

HOSTS = "claude", "codex", "gemini"

if TYPE_CHECKING:
    from typing import Any, Protocol

    from team_pitfalls.clients.event import Event

    class Host(Protocol):
        """To add a client: a module, and its name in `HOSTS`."""

        SETTINGS: str  # the file that holds hooks, in the client's folder
        EVENTS: dict[str, str]  # our kind for each of its events
        SHELL: str  # its tool for commands
        EDITORS: tuple[str, ...]  # its tools for changing files
        SECOND: int  # in its unit for timeouts
        DROPS_EARLY_CONTEXT: bool  # it drops context given at the start or before a tool
        PERMISSIONS: tuple[str, str] | str  # a list in the settings, or a file of our own
        PROJECT_PERMISSIONS: bool  # it reads them from a project's folder too
        STILL_TO_DO: str

        def read_tool(self, event: Event, payload: dict[str, Any]) -> None:
            """Fill in a tool's edits, or how its command ended."""

        def permission(self, verb: str) -> str:
            """What lets an agent run one of our verbs without a prompt."""


def host_named(name: str) -> "Host":
    """The adapter for a client."""
    return __import__(f"team_pitfalls.clients.{name}", fromlist=["EVENTS"])
