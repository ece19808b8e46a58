"""The shapes of secrets, which are never stored and never shown to a model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# What may stand between the lines of a key: line ends, escaped once or more as in JSON and URLs,
# the quotes of joined strings, the marks of a diff or a comment, and an encrypted key's headers.
_KEY_LINE_BREAK = (
    r"""(?:[\s"',+>#*|-]|\\+[nr"]?|%0[AaDd]|&#(?:10|13|x[AaDd]);|\d{1,5}[:→\t]"""
    r"|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}){0,60}+"
)
_KEY_LINE = r"(?:[\w+/=]|\\+/|%2[BbFf]|%3[Dd])"

SHAPES = {
    "a private key": (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
        rf"(?:{_KEY_LINE_BREAK}{_KEY_LINE}{{20,}})+(?:{_KEY_LINE_BREAK}{_KEY_LINE}*=)?"
    ),
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{22,}",
    "a GitLab token": r"gl(?:pat|dt|rt)-[\w-]{20,}",
    "an AWS key": r"(?:AKIA|ASIA)[A-Z0-9]{16}|(?i:aws_secret_access_key)\W{1,5}[\w/+]{40}",
    "an API key": r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{32,}|[A-Za-z0-9]{32,})",
    "a Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{40,}",
    "a Slack token": r"x(?:ox[abeprs]|app)-\d[\w-]{20,}",
    "a Slack webhook": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "a Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}",
    "a package token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|dckr_pat_[\w-]{27}",
    "a model host's token": r"hf_[A-Za-z0-9]{34,}|gsk_[A-Za-z0-9]{48,}|xai-[A-Za-z0-9]{60,}",
    "a cloud key": r"LTAI[A-Za-z0-9]{12,20}|AKID[A-Za-z0-9]{32}|SG\.[\w-]{22}\.[\w-]{43}",
    "a signed token": r"eyJ[\w-]{10,400}\.eyJ[\w-]{10,}\.[\w-]{20,}",
    "a bearer token": r"Bearer (?=[\w.~+/-]{0,60}\d)[\w.~+/-]{32,}",
    # A placeholder, such as user:password@ or user:$PASS@, has no digit or is not literal.
    "a password in a URL": r"(?<=://)[\w.%-]{0,60}:(?=[^\s/@]{0,60}\d)[^\s/@$<{*]{8,80}@",
}
# A word starts after any character that is no letter or digit, or after the escape for one: a line
# end or tab in JSON, any character in JSON or a URL, or a terminal's colour code.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\\u00\w\w)|(?<=%\w\w)|(?<=[\d\[]m))"
# Every secret starts with an ASCII character, and has no space in its first ten characters, except
# for "Bearer ". Testing that first makes the search much quicker.
_START = rf"(?=[!-~]\S{{9}}|Bearer )(?:{_WORD_START}|(?=-----))"
_SECRET = re.compile(
    _START + "(?:" + "|".join(f"({shape})" for shape in SHAPES.values()) + ")", re.ASCII
)


class Secret(NamedTuple):
    """What kind of secret a text holds, and at which line, counted from 1."""

    shape: str
    line: int


def find_secrets(text: str) -> Iterator[Secret]:
    """Yield each secret in a text."""
    shapes = list(SHAPES)
    for match in _SECRET.finditer(text):
        group = match.lastindex or 1
        line = text.count("\n", 0, match.start()) + 1
        yield Secret(shapes[group - 1], line)


def mask(text: str) -> str:
    """Replace each secret in a text with a placeholder."""
    return _SECRET.sub("[secret]", text)
