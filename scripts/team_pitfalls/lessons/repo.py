"""The name of a repo, which names its layer."""

import re
import unicodedata

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.key import is_reserved_name

MAX_NAME_BYTES = 200


def normalise_repo_name(name: str) -> str:
    """Normalise a repo's name to a spelling that is safe as a folder name and in a link."""
    name = unicodedata.normalize("NFC", name.strip().lower())
    # Most names need no replacement, and compiling the regex takes time.
    if not name.replace("-", "").isalnum():
        name = re.sub(r'[\x00-\x20\x7f<>:"/\\|?*()\[\]#%`]+', "-", name).rstrip(".") or "-"
    return f"{name}-repo" if is_reserved_name(name) else name


def parse_repo_name(text: str) -> str:
    """Validate and normalise a repo name that a user gave."""
    if not text.isprintable() or not text.strip(". ") or "/" in text or "\\" in text:
        raise Refusal("bad-repo", f"{text!r} is not a repo name: give a plain one, such as shop")
    if len(text.encode()) > MAX_NAME_BYTES:
        raise Refusal("too-long", f"a repo name is limited to {MAX_NAME_BYTES} bytes")
    return normalise_repo_name(text)
