"""The Pattern-Key, `area.symptom`: a lesson's only identity."""

import re
import unicodedata

from team_pitfalls.base.refusal import Refusal

MAX_KEY = 100
RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # Windows has no such files


def parse_key(text: str) -> str:
    """A key in its one spelling."""
    if len(text) > MAX_KEY:
        raise Refusal("too-long", f"a key is limited to {MAX_KEY} characters; shorten it")
    parts = unicodedata.normalize("NFC", text.lower()).split(".")
    area, *symptom = (re.sub(r"[\s_]+", "-", part.strip()) for part in parts)
    if not area or not symptom or not all(symptom):
        problem = "it is written area.symptom, as in git.force-push"
    elif not re.fullmatch(r"[a-z0-9][a-z0-9-]*", area):
        problem = "its area names a file, so use ASCII letters, digits and hyphens there"
    elif area == "index" or RESERVED.fullmatch(area):
        problem = f'the area "{area}" is a reserved file name; choose another'
    elif not all(map(_is_words, symptom)):
        problem = "after the dot, use letters of any script, digits and hyphens"
    else:
        return ".".join([area, *symptom])
    raise Refusal("bad-key", f"{text!r} is not a key: {problem}")


def area_of(key: str) -> str:
    """The part before the dot."""
    return key.partition(".")[0]


def _is_words(text: str) -> bool:
    letters = text.replace("-", "")
    return letters.isalnum() or {unicodedata.category(c)[0] for c in letters} in (
        {"L", "M"},
        {"L", "M", "N"},
    )
