"""The lines by which a user makes an exception: `allow KEY`, and `allow editing KEY`."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from team_pitfalls.base.markup import prose_lines
from team_pitfalls.lessons.key import keys_in

_ASSENT = "ok|okay|yes|yeah|yep|sure|fine|please|then|go ahead|好[的吧]?|行|可以|嗯|请"
_PAUSE = r"[\s,.!:;，。！：；、—-]*"
_ORDER = rf"(?:(?:{_ASSENT}){_PAUSE})*allow[:：]?\s+(?P<editing>editing\s+)?(?P<rest>.*)"
_KEY = r"[\w-]+(?:\.[\w-]+)+"
_NEXT_KEY = rf"(?:[\s,，、]|and\s|和)*({_KEY})"
_MENTION = rf"(?:allow|允许)[^.?？]{{0,20}}?({_KEY})"
_QUESTION = r"[^.!。！]*(?:[?？]|[吗么]\W*$)"  # up to the end of its sentence


class UsersWords(NamedTuple):
    """`near_misses` are the keys that the user seems to have meant, and has not lifted."""

    allowed: list[str]
    editable: list[str]
    near_misses: list[str]


def read_prompt(prompt: str, known_keys: Collection[str] = ()) -> UsersWords:
    """What a prompt lifts. A question, a quotation and a block of code lift nothing."""
    words = UsersWords([], [], [])
    mentioned: list[str] = []
    for line in prose_lines(prompt.lower()):
        order = re.match(_ORDER, line.replace("`", "").replace("**", ""))
        keys, reason = _split_keys(order["rest"], known_keys) if order else ([], "")
        is_quoted = line.startswith("`") and reason.strip(" .!。！")
        if order and keys and not is_quoted and not re.match(_QUESTION, reason):
            (words.editable if order["editing"] else words.allowed).extend(keys)
        if not line.endswith(("?", "？")):
            mentioned += re.findall(_MENTION, line.replace("`", ""))

    for key in _closest_keys(mentioned, known_keys):
        if key not in (*words.allowed, *words.editable, *words.near_misses):
            words.near_misses.append(key)
    return words


def _split_keys(text: str, known_keys: Collection[str]) -> tuple[list[str], str]:
    """The keys that a text starts with, and the rest of it."""
    keys: list[str] = []
    while listed := re.match(_NEXT_KEY, text):
        typed = _without_glued_words(listed[1], known_keys)
        keys += keys_in(typed)
        text = text[listed.start(1) + len(typed) :]
    return keys, text


def _without_glued_words(typed: str, known_keys: Collection[str]) -> str:
    """Chinese has no spaces, so the reason may follow a key at once: `deps.npm然后提交`."""
    starts = [key for key in known_keys if typed.startswith(key)]
    whole = [key for key in starts if key == typed or not typed[len(key)].isascii()]
    return max(whole, key=len, default=typed)


def _closest_keys(typed: list[str], known_keys: Collection[str]) -> Iterator[str]:
    from difflib import get_close_matches  # few prompts come here

    for word in typed[:20]:
        key = _without_glued_words(word, known_keys).replace("_", "-")
        yield from get_close_matches(key, known_keys, n=1, cutoff=0.8)
