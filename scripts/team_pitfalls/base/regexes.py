"""Users' regexes. They run as RE2, in linear time, so that none can hang a hook."""

from functools import cache
from typing import Any


def search(pattern: str, text: str) -> bool:
    """Whether a pattern matches anywhere in a text. Raises ValueError for a bad pattern."""
    return compiled(pattern).search(text.encode(errors="replace")) is not None


@cache
def compiled(pattern: str) -> Any:
    """A pattern that runs over bytes. Raises ValueError."""
    import re2  # a hook that judges only commands has no use for it

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None
