"""A client's settings files."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from team_pitfalls.base.commented_json import rewritten, without_comments
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read_if_there
from team_pitfalls.clients.client import MISSHAPEN, Client


@contextmanager
def reading(client: Client, path: str | None) -> Iterator[Json]:
    """The settings in a file. If they cannot be read, or worked on, the refusal names it."""
    text = read_if_there(Path(path)) if path else ""
    way_out = "so it was left untouched. Mend it, and try again."
    try:
        if path and path.endswith(".toml"):
            yield tomllib.loads(text)
        else:
            text = without_comments(text) if client.takes_comments else text
            yield json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise Refusal("settings", f"{path} is not plain JSON ({error}), {way_out}") from None
    except MISSHAPEN:
        cause = "does not have the shape of a client's settings"
        raise Refusal("settings", f"{path} {cause}, {way_out}") from None


def has_comments(file: Path) -> bool:
    text = read_if_there(file)
    return without_comments(text) != text


def dump(settings: Json, file: Path) -> str:
    """Settings as text, with the file's indentation and comments."""
    text = read_if_there(file)
    first_key = re.search(r'(?m)^([ \t]+)"', text)
    indent = first_key[1] if first_key else "  "
    if not has_comments(file):
        return json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    return rewritten(
        text if without_comments(text).strip() else f"{text}\n{{}}\n", settings, indent
    )


def file_that_turns_hooks_off(client: Client, project: Path | None) -> str | None:
    """The strongest file that speaks of it decides."""
    for path in reversed(client.switch_files(project)):
        # A file that the client cannot read switches nothing.
        with suppress(Refusal), reading(client, path) as settings:
            are_on = client.hooks_are_on(settings)
            if are_on is not None:
                return None if are_on else path
    return None
