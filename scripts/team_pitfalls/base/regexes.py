"""Users' regexes. They run as RE2, in linear time, so that none can hang a hook."""

import re
from functools import lru_cache
from typing import Any

# A token is a character class, a repeat count, an escape with its digits or name, or one character.
_TOKEN = (
    r"(?s)\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\{[\d,]+\}|\\[pPx]\{.*?\}|\\[pP].|\\x..|\\\d+|\\.|."
)


def search(pattern: str, text: str) -> bool:
    """Whether a pattern matches anywhere in a text. Raises ValueError for a bad pattern."""
    return compile_regex(pattern).search(text.encode(errors="replace")) is not None


def may_match_a_line(pattern: str, lines: str) -> bool:
    """Whether a pattern could match one of some lines, going by a single search of them all."""
    if find_required_literal(pattern) not in lines:
        return False
    # \A, \z and turning off the m flag all make a pattern behave differently on joined lines.
    if any(syntax in pattern for syntax in ("\\A", "\\z", "(?-", "-m")):
        return True
    return search(f"(?m){pattern}", lines)


@lru_cache(maxsize=400)
def find_required_literal(pattern: str) -> str:
    """Return a substring of every match of a pattern. It may be empty.

    This is the longest run of literal characters outside any group. In `(^|/)\\.envs?$`, the group
    is skipped, the run is `.envs`, and the `?` takes the `s` off again, which leaves `.env`.
    """
    if "(?" in pattern.replace("(?:", "") or "\\Q" in pattern:
        return ""  # Flags and quoting change what the characters mean.
    runs = [""]
    depth = 0
    for token in re.findall(_TOKEN, pattern):
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        elif token == "|" and depth == 0:
            return ""
        is_escaped = len(token) == 2 and token[0] == "\\" and not token[1].isalnum()
        is_ordinary = len(token) == 1 and token not in ".^$*+?){"
        if depth == 0 and (is_escaped or is_ordinary):
            runs[-1] += token[-1]
            continue
        if token[0] in "*?{":  # The character before this quantifier may be absent.
            runs[-1] = runs[-1][:-1]
        runs.append("")
    return max(runs, key=len)


@lru_cache(maxsize=400)  # A compiled pattern takes about 25 kB, and a hook may run a thousand.
def compile_regex(pattern: str) -> Any:
    """Compile a pattern for searching bytes. Raise ValueError if it is not valid."""
    import re2  # Imported here because a hook that judges only commands does not need it.

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        if re.search(r"\(\?<?[=!]|\\[1-9]", pattern):
            cause += "; regexes have no lookaround or backreference, so use --matching and --unless"
        raise ValueError(cause) from None
