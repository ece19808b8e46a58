"""Reading many JSON objects in little memory: from an array, from several, or one on each line."""

import json
import re
from collections.abc import Iterator
from typing import IO

from team_pitfalls.base.json_object import Json

_CHUNK = 1_000_000
_MAX_OBJECT_LENGTH = 10_000_000
_BETWEEN_OBJECTS = re.compile(r"[\s\[\],]*")


def read_objects(stream: IO[str]) -> Iterator[Json]:
    """Yield each outermost object. Raise ValueError for any other value, or a truncated one."""
    decoder = json.JSONDecoder()
    text = ""
    open_arrays = 0
    while chunk := stream.read(_CHUNK):
        text += chunk
        position = 0
        while True:
            gap = _BETWEEN_OBJECTS.match(text, position)
            assert gap  # The pattern also matches the empty string.
            open_arrays += gap[0].count("[") - gap[0].count("]")
            position = gap.end()
            next_character = text[position : position + 1]
            if next_character not in ("{", "") or len(text) > _MAX_OBJECT_LENGTH:
                raise ValueError("it is not a list of JSON objects")
            try:
                value, position = decoder.raw_decode(text, position)
            except json.JSONDecodeError:
                break  # The rest of the object is in the next chunk.
            yield value
        text = text[position:]
    if text or open_arrays:
        raise ValueError("it is cut off, or is not JSON")
