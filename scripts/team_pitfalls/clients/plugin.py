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
from team_pitfalls.clients.tool_events import ToolEvents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Plugin(ToolEvents):
    """The plugin sends `hook`, the client's name for the event, with that event's arguments."""

    template: str  # in templates/plugins/
    plugin_file: str  # in the client's folder
    deaf_at = (BEFORE,)
    repeats_the_start = True

    def hooks_path(self, project: Project) -> str:
        return f"{self.folder(project)}/{self.plugin_file}"

    def own_files(self, project: Project, command: str) -> dict[str, tuple[str, str]]:
        from team_pitfalls.base.installation import shipped  # the gate has no use for it

        values = {
            "COMMAND": command,
            "SECONDS": TIMEOUT_SECONDS,
            "FIRST_SECONDS": INSTALL_SECONDS if PROJECT_LAUNCHER in command else TIMEOUT_SECONDS,
            "CANNOT_START": CANNOT_START,
        }
        text = shipped("templates/plugins/send.js") + shipped(f"templates/plugins/{self.template}")
        for name, value in values.items():
            text = text.replace(f"const {name} = null", f"const {name} = {json.dumps(value)}")
        return {self.hooks_path(project): ("the plugin", text)}

    def commands_for(self, settings: Json, project: Project, kind: str) -> list[str]:
        path = self.hooks_path(project)
        text = read_or_empty(path)
        named = re.search(r'COMMAND = (".*");', text)
        command = str(json.loads(named[1])) if named else ""
        if self.own_files(project, command)[path][1] != text:
            raise Refusal("doctor", "is not the plugin of this release")
        return [command]

    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        return {name: text for name, text in vars(reply).items() if text}

    def read_reply(self, answer: Json) -> Reply:
        return Reply(**answer)


def query(database: str, sql: str, *values: str) -> "Iterator[Any]":
    """The rows of a client's own database, which is only read. Raises ValueError."""
    import sqlite3  # the gate has no use for these
    from contextlib import closing
    from pathlib import Path

    try:
        with closing(
            sqlite3.connect(f"{Path(database).absolute().as_uri()}?mode=ro", uri=True)
        ) as db:
            yield from db.execute(sql, values)
    except sqlite3.Error as error:
        raise ValueError(error) from None
