"""A client's settings file, as JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read_if_there
from team_pitfalls.clients.client import MISSHAPEN, Client


def settings_file(client: Client, project: Path | None) -> Path:
    """The file that holds a client's hooks: a project's, or the user's."""
    return Path(client.folder(project), client.settings_file)


@contextmanager
def reading(file: Path) -> Iterator[Json]:
    """The settings in a file. If they cannot be read, or worked on, the refusal names it."""
    text = read_if_there(file)
    way_out = "so it was left untouched. Mend it, and try again."
    try:
        yield json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise Refusal("settings", f"{file} is not plain JSON ({error}), {way_out}") from None
    except MISSHAPEN:
        cause = "does not have the shape of a client's settings"
        raise Refusal("settings", f"{file} {cause}, {way_out}") from None


def dump(settings: Json, file: Path) -> str:
    """Settings as text, indented as the file was."""
    indent = re.search(r'(?m)^([ \t]+)"', read_if_there(file))
    return json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
