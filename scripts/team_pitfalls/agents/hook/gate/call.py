"""One run of the hook."""

from collections.abc import Callable

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import Event, Reply
from team_pitfalls.agents.hook.gate.gate import Gate, load_gate
from team_pitfalls.base.json_object import Json
from team_pitfalls.git.folders import Location
from team_pitfalls.knowledge.layers.finding import pick_main_kb_kind
from team_pitfalls.state.places import get_kb_state
from team_pitfalls.state.sessions import Session


class Call:
    """The event that the hook is answering, and all that has been found out about it."""

    def __init__(
        self,
        client: Client,
        event: Event,
        location: Location,
        flags: dict[str, str],
        kbs: dict[str, str],
    ) -> None:
        self.client = client
        self.event = event
        self.repo = flags.get("--repo")
        self.kb_flag = flags.get("--kb")
        self.kbs = kbs
        self.kb = kbs[pick_main_kb_kind(kbs)]
        self.state = get_kb_state(self.kb)
        self.location = location
        self.project = location.project
        self.session = Session.open(event.session)
        self.gate: Gate | None = load_gate(kbs, self.project, self.repo)

        # Before a tool: the gate of each other project that it reaches, by that project's root.
        self.other_gates: dict[str, Gate] = {}
        # The data that the hook before a tool saves for the hook after it.
        self.handover: Json = {}
        # The two snapshots of each project whose watched files have changed, by its root.
        self.changes: dict[str, tuple[Json, Json]] = {}
        # The files that keep the earlier snapshots until this hook has judged them.
        self.unjudged_files: list[str] = []
        # At the stop: the projects that this turn has changed.
        self.changed_projects: list[str] = []
        # Builds a reply from what is known so far. It is sent if the deadline passes.
        self.reply_so_far: Callable[[], Reply] = Reply
