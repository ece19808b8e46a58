"""Users' regexes. They run as RE2, in linear time, so that none can hang a hook."""

import re
from functools import lru_cache
from typing import Any

# A class, a count, an escape with its digits or name, or one character.
_TOKEN = (
    r"(?s)\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\{[\d,]+\}|\\[pPx]\{.*?\}|\\[pP].|\\x..|\\\d+|\\.|."
)


def search(pattern: str, text: str) -> bool:
    """Whether a pattern matches anywhere in a text. Raises ValueError for a bad pattern."""
    return compiled(pattern).search(text.encode(errors="replace")) is not None


def may_match_a_line(pattern: str, lines: str) -> bool:
    """Whether a pattern could match one of some lines, going by a single search of them all."""
    if literal_in(pattern) not in lines:
        return False
    minds_the_edges = any(sign in pattern for sign in ("\\A", "\\z", "(?-", "-m"))
    return minds_the_edges or search(f"(?m){pattern}", lines)


@lru_cache(maxsize=400)
def literal_in(pattern: str) -> str:
    """Some text that every match contains: `.env` for `(^|/)\\.env$`. It may be empty."""
    if "(?" in pattern.replace("(?:", "") or "\\Q" in pattern:
        return ""  # flags, or quoting
    runs = [""]
    depth = 0
    for token in re.findall(_TOKEN, pattern):
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            return ""
        is_escaped = len(token) == 2 and token[0] == "\\" and not token[1].isalnum()
        if depth == 0 and (is_escaped or (len(token) == 1 and token not in ".^$*+?){")):
            runs[-1] += token[-1]
            continue
        if token[0] in "*?{":  # what came before it may be absent
            runs[-1] = runs[-1][:-1]
        runs.append("")
    return max(runs, key=len)


@lru_cache(maxsize=400)  # one takes some 25 kB, and a hook may run a thousand
def compiled(pattern: str) -> Any:
    """A pattern that runs over bytes. Raises ValueError."""
    import re2  # a hook that judges only commands has no use for it

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        if re.search(r"\(\?<?[=!]|\\[1-9]", pattern):
            cause += "; regexes have no lookaround or backreference, so use --matching and --unless"
        raise ValueError(cause) from None
