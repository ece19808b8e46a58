"""The Pattern-Key, `area.symptom`: a lesson's only identity."""

import re
import unicodedata
from contextlib import suppress

from team_pitfalls.base.refusal import Refusal

MAX_KEY = 100


def parse_key(text: str) -> str:
    """Validate a key and normalise its spelling: `DB.Drop_All` becomes `db.drop-all`."""
    if len(text) > MAX_KEY:
        raise Refusal("too-long", f"a key is limited to {MAX_KEY} characters; shorten it")
    parts = unicodedata.normalize("NFC", text.lower()).split(".")
    area, *symptom = (re.sub(r"[\s_]+", "-", part.strip()) for part in parts)
    if not area or not symptom or not all(symptom):
        problem = "it is written area.symptom, as in git.force-push"
    elif not re.fullmatch(r"[a-z0-9][a-z0-9-]*", area):
        problem = "its area names a file, so use ASCII letters, digits and hyphens there"
    elif area == "index" or is_reserved_name(area):
        problem = f'the area "{area}" is a reserved file name; choose another'
    elif not all(map(_has_only_word_characters, symptom)):
        problem = "after the dot, use letters of any script, digits and hyphens"
    else:
        return ".".join([area, *symptom])
    raise Refusal("bad-key", f"{text!r} is not a key: {problem}")


def parse_key_list(text: str) -> set[str]:
    """Parse the keys in a list separated by commas or spaces. Other words are ignored."""
    keys = set()
    for word in text.replace(",", " ").split():
        with suppress(Refusal):
            keys.add(parse_key(word))
    return keys


def parse_leading_keys(text: str) -> set[str]:
    """Parse the keys that a text starts with. In `a.b, but c.d still applies`, that is `a.b`."""
    keys = set()
    for word in re.split(r"[\s,，、]+", text.strip()):
        if word == "and":
            continue
        # A full stop, or the end of a comment, may directly follow the last key.
        typed_key = re.split(r"[^\w.-]|[.-]+(?!\w)", word.lstrip("`"))[0]
        try:
            keys.add(parse_key(typed_key))
        except Refusal:
            break
        if typed_key != word.strip("`"):
            break
    return keys


def get_key_area(key: str) -> str:
    """Return the part of a key before the first dot."""
    return key.partition(".")[0]


def is_reserved_name(name: str) -> bool:
    """Whether Windows forbids this file name."""
    is_port = name[:3] in ("com", "lpt") and len(name) == 4 and name[3].isdecimal()
    return is_port or name in ("con", "prn", "aux", "nul")


def _has_only_word_characters(text: str) -> bool:
    letters = text.replace("-", "")
    if letters.isalnum():
        return True
    # Scripts such as Devanagari write vowels as marks, which are not alphanumeric.
    categories = {unicodedata.category(character)[0] for character in letters}
    return categories in ({"L", "M"}, {"L", "M", "N"})
