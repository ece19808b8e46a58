"""The lines by which a user makes an exception: `allow KEY`, and `allow editing KEY`."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from team_pitfalls.base.markup import iter_prose_lines
from team_pitfalls.lessons.key import parse_key_list

_ASSENT = "ok|okay|yes|yeah|yep|sure|fine|please|then|go ahead|好[的吧]?|行|可以|嗯|请"
_SEPARATORS = r"[\s,.!:;，。！：；、—-]*"
# A line such as "ok, allow deps.bun" or "allow editing deps.bun".
_ALLOW_LINE = rf"(?:(?:{_ASSENT}){_SEPARATORS})*allow[:：]?\s+(?P<editing>editing\s+)?(?P<rest>.*)"
_KEY = r"[\w-]+(?:\.[\w-]+)+"
_NEXT_KEY = rf"(?:[\s,，、]|and\s|和)*({_KEY})"
_MENTION = rf"(?:allow|允许)[^.?？]{{0,20}}?({_KEY})"
# The end of a line that was wrapped in the middle of a sentence, such as "Please do not".
_OPEN_ENDING = (
    r"(?:\b(?:not|never|ever|cannot|dont|to|if|unless|whether|i|you|we|they|should|would|could"
    r"|says?|said|type|write)|n['’]t|不要|不能|不可以|不得|别|不|禁止|如果|是否)[*_]*$"
)
_NEGATION = r"\b(?:not|never|no|cannot|nobody)\b|n['’]t|不|别"
_QUESTION = r"[^.!。！]*(?:[?？]|[吗么]\W*$)"  # The rest of a sentence that is a question.


class UserExceptions(NamedTuple):
    """The exceptions that a prompt makes, by the keys of their lessons.

    `near_misses` are the keys that the user seems to have meant to allow, but has not.
    """

    allowed: list[str]
    editable: list[str]
    near_misses: list[str]


def read_prompt(prompt: str, known_keys: Collection[str] = ()) -> UserExceptions:
    """Find the exceptions in a prompt. A question, a quotation or a block of code makes none."""
    allowed: list[str] = []
    editable: list[str] = []
    mentioned: list[str] = []
    for previous, line in pairwise(["", *iter_prose_lines(prompt.lower())]):
        without_markup = line.replace("`", "").replace("**", "")
        allow_line = re.match(_ALLOW_LINE, without_markup)
        if allow_line:
            keys, reason = _split_keys(allow_line["rest"], known_keys)
            is_quoted = line.startswith("`") and reason.strip(" .!。！")
            is_question = re.match(_QUESTION, reason)
            if not (is_quoted or is_question or _continues_a_sentence(previous, reason)):
                if allow_line["editing"]:
                    editable += keys
                else:
                    allowed += keys
        if not line.endswith(("?", "？")):
            mentioned += re.findall(_MENTION, line.replace("`", ""))

    near_misses: list[str] = []
    for key in _find_closest_keys(mentioned, known_keys):
        if key not in (*allowed, *editable, *near_misses):
            near_misses.append(key)
    return UserExceptions(allowed, editable, near_misses)


def _continues_a_sentence(previous_line: str, text_after_keys: str) -> bool:
    """Whether `allow` starts its line only because a sentence was wrapped before it."""
    open_sentence = re.split(r"[.!?:;](?: |$)|[。！？：；]", previous_line)[-1]
    if re.search(_OPEN_ENDING, open_sentence):
        return True
    runs_on = re.match(r" *\w", text_after_keys)
    return bool(runs_on and re.search(_NEGATION, open_sentence))


def _split_keys(text: str, known_keys: Collection[str]) -> tuple[list[str], str]:
    """Split a text into the keys that it starts with, and the rest."""
    keys: list[str] = []
    while match := re.match(_NEXT_KEY, text):
        typed_key = _strip_text_after_key(match[1], known_keys)
        keys += parse_key_list(typed_key)
        key_end = match.start(1) + len(typed_key)
        text = text[key_end:]
    return keys, text


def _strip_text_after_key(typed: str, known_keys: Collection[str]) -> str:
    """Cut off the text that directly follows a known key.

    Chinese has no spaces, so the reason may follow a key at once: `deps.npm然后提交`.
    """
    prefixes = [key for key in known_keys if typed.startswith(key)]
    whole_keys = [key for key in prefixes if key == typed or not typed[len(key)].isascii()]
    return max(whole_keys, key=len, default=typed)


def _find_closest_keys(typed: list[str], known_keys: Collection[str]) -> Iterator[str]:
    from difflib import get_close_matches  # Few prompts need this import.

    for word in typed[:20]:
        key = _strip_text_after_key(word, known_keys).replace("_", "-")
        yield from get_close_matches(key, known_keys, n=1, cutoff=0.8)
