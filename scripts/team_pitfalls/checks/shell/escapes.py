"""Backslash escapes, as in `$'…'`, `echo -e` and `printf`."""

import re

_ESCAPE = r"(?s)\\(?:0?([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|u([0-9A-Fa-f]{1,4})|(.))"
_NAMED_ESCAPES = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def unescape(text: str) -> str:
    """Replace each escape with its character. An unknown escape stays as it is."""
    return re.sub(_ESCAPE, _decode_escape, text) if "\\" in text else text


def _decode_escape(escape: re.Match[str]) -> str:
    octal, byte, code_point, letter = escape.groups()
    if letter:
        return _NAMED_ESCAPES.get(letter, escape[0])
    return chr(int(octal, 8) if octal else int(byte or code_point, 16))
