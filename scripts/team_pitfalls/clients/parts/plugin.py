"""Clients that run no commands, but JavaScript. A plugin of ours passes each event on."""

import json
import re
from collections.abc import Iterator

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import PROJECT_LAUNCHER
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients.client import CANNOT_START, INSTALL_SECONDS, TIMEOUT_SECONDS, Project
from team_pitfalls.clients.event import BEFORE, Event, Reply
from team_pitfalls.clients.parts.tool_events import ToolEvents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Plugin(ToolEvents):
    """The plugin sends `hook`, the client's name for the event, with that event's arguments."""

    template: str  # The name of the plugin's source file in templates/plugins/.
    plugin_file: str  # Where the plugin is installed, relative to the client's folder.
    drops_context_on = (BEFORE,)
    repeats_start_event = True

    def hooks_path(self, project: Project) -> str:
        return f"{self.folder(project)}/{self.plugin_file}"

    def own_files(self, project: Project, command: str) -> dict[str, tuple[str, str]]:
        # Imported here to keep the gate quick.
        from team_pitfalls.base.installation import read_shipped_file

        values = {
            "COMMAND": command,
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

    def find_hook_commands(self, settings: Json, project: Project, kind: str) -> list[str]:
        path = self.hooks_path(project)
        text = read_or_empty(path)
        command_match = re.search(r'COMMAND = (".*");', text)
        command = str(json.loads(command_match[1])) if command_match else ""
        _, expected_text = self.own_files(project, command)[path]
        if text != expected_text:
            raise Refusal("doctor", "is not the plugin of this release")
        return [command]

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        return {name: text for name, text in vars(reply).items() if text}

    def read_reply(self, answer: Json) -> Reply:
        return Reply(**answer)


def query_database(database: str, sql: str, *values: str) -> "Iterator[Any]":
    """The rows of a client's own database, which is only read. Raises ValueError."""
    import sqlite3  # These are imported here to keep the gate quick.
    from contextlib import closing
    from pathlib import Path

    try:
        read_only_uri = f"{Path(database).absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(read_only_uri, uri=True)) as connection:
            yield from connection.execute(sql, values)
    except sqlite3.Error as error:
        raise ValueError(error) from None
