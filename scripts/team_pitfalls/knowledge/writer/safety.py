"""What may not be stored, in a lesson or a handoff."""

import re
from collections.abc import Iterable

from team_pitfalls.base import globs
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import find_secrets
from team_pitfalls.base.text import HIDDEN_CHARACTER, explain_hidden_character


def refuse_unsafe(name: str, text: str) -> None:
    """Refuse a value that holds a secret, or a character that can hide text."""
    if hidden := re.search(HIDDEN_CHARACTER, text):
        raise Refusal("hidden-text", f"{name} {explain_hidden_character(hidden[0])}")
    for secret in find_secrets(text):
        way_out = "Name where it is kept instead, and replace it if it is real."
        raise Refusal("secret", f"{name} holds what looks like {secret.shape}, a secret. {way_out}")


def refuse_bad_globs(paths: Iterable[str]) -> None:
    """Refuse the first glob that cannot be used."""
    for path in paths:
        if reason := globs.explain_invalid_glob(path):
            raise Refusal("bad-glob", reason[0].upper() + reason[1:])
