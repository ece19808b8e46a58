"""Clients that run no commands, but JavaScript. A plugin of ours passes each event on."""

import json
import re

from team_pitfalls.agents.clients.event import BEFORE, Event, Reply
from team_pitfalls.agents.clients.parts.config import (
    CANNOT_START,
    INSTALL_SECONDS,
    TIMEOUT_SECONDS,
    ClientConfig,
    ProjectRoot,
)
from team_pitfalls.agents.clients.parts.tool_events import ToolEvents
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import PROJECT_LAUNCHER
from team_pitfalls.base.refusal import Refusal


class PluginProtocol(ToolEvents):
    """The plugin sends `hook`, the client's name for the event, with that event's arguments."""

    drops_context_on = (BEFORE,)
    repeats_start_event = True

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        return {name: text for name, text in vars(reply).items() if text}

    def read_reply(self, answer: Json) -> Reply:
        return Reply(**answer)


class PluginConfig(ClientConfig):
    """Installs the plugin, with our command written into it."""

    template: str  # The name of the plugin's source file in templates/plugins/.
    plugin_file: str  # Where the plugin is installed, relative to the client's folder.

    def hooks_path(self, project: ProjectRoot) -> str:
        return f"{self.folder(project)}/{self.plugin_file}"

    def own_files(self, project: ProjectRoot, command: str) -> dict[str, tuple[str, str]]:
        # Imported here to keep the gate quick.
        import shlex

        from team_pitfalls.base.installation import read_shipped_file

        values = {
            "COMMAND": command,
            # On Windows, a line goes to cmd, which does not know the quotes of a project's command.
            "WORDS": shlex.split(command) if PROJECT_LAUNCHER in command else None,
            "SECONDS": TIMEOUT_SECONDS,
            "FIRST_SECONDS": INSTALL_SECONDS if PROJECT_LAUNCHER in command else TIMEOUT_SECONDS,
            "CANNOT_START": CANNOT_START,
        }
        text = read_shipped_file("templates/plugins/send.js") + read_shipped_file(
            f"templates/plugins/{self.template}"
        )
        for name, value in values.items():
            text = text.replace(f"const {name} = null", f"const {name} = {json.dumps(value)}")
        return {self.hooks_path(project): ("the plugin", text)}

    def find_hook_commands(self, settings: Json, project: ProjectRoot, kind: str) -> list[str]:
        path = self.hooks_path(project)
        text = read_or_empty(path)
        command_match = re.search(r'COMMAND = (".*");', text)
        command = str(json.loads(command_match[1])) if command_match else ""
        _, expected_text = self.own_files(project, command)[path]
        if text != expected_text:
            raise Refusal("doctor", "is not the plugin of this release")
        return [command]
