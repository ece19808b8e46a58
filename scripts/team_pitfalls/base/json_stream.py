"""Reading many JSON objects in little memory: from an array, from several, or one on each line."""

import json
import re
from collections.abc import Iterator
from typing import IO

from team_pitfalls.base.json_object import Json

_CHUNK = 1_000_000
_MAX_OBJECT = 10_000_000
_BETWEEN = re.compile(r"[\s\[\],]*")


def read_objects(stream: IO[str]) -> Iterator[Json]:
    """Each outermost object. Raises ValueError for anything else, or for one that is cut off."""
    decoder = json.JSONDecoder()
    text = ""
    open_arrays = 0
    while chunk := stream.read(_CHUNK):
        text += chunk
        position = 0
        while True:
            gap = _BETWEEN.match(text, position)
            assert gap  # it may be empty
            open_arrays += gap[0].count("[") - gap[0].count("]")
            position = gap.end()
            if text[position : position + 1] not in ("{", "") or len(text) > _MAX_OBJECT:
                raise ValueError("it is not a list of JSON objects")
            try:
                value, position = decoder.raw_decode(text, position)
            except json.JSONDecodeError:
                break  # the rest of it is in the next chunk
            yield value
        text = text[position:]
    if text or open_arrays:
        raise ValueError("it is cut off, or is not JSON")
