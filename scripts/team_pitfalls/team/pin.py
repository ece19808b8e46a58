"""The release that a knowledge base's CI installs, and raising it when lessons need a later one."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.checks.kinds import is_plain
from team_pitfalls.git.facts import commit_at, origin_url
from team_pitfalls.git.urls import site_of, without_credentials
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.store.scope import project_at

REQUIREMENTS = "scripts/requirements.txt"

# Its `lint` and `check --strict` fail on a field or a check that it does not know.
_FIRST_RELEASE = r"(?m)^[^#\n]*(?:@3ee14c9[0-9a-f]*\b|team-pitfalls==0\.1\.0\b).*$"


def needs_a_later_release(lessons: Iterable[Lesson]) -> bool:
    """Whether release 3ee14c9 would not know a part of some lesson."""
    for lesson in lessons:
        if len(lesson.checks) > 1 or not all(map(is_plain, lesson.checks)):
            return True
        if any(field.is_new and getattr(lesson, field.name) for field in FIELDS):
            return True
    return False


def pins_first_release(kb: Path) -> bool:
    """Whether a knowledge base's CI still installs release 3ee14c9."""
    return re.search(_FIRST_RELEASE, read_or_empty(kb / REQUIREMENTS)) is not None


def raised(requirements: str) -> str:
    """Requirements that name this release, in place of the first."""
    own = own_source()

    def later(line: re.Match[str]) -> str:
        # The team's CI can reach the place that it names now, and not this machine.
        commit = _own_commit(own)
        if commit and "@3ee14c9" in line[0]:
            return re.sub(r"@3ee14c9[0-9a-f]*", f"@{commit}", line[0])
        return line[0] if "file:" in own else own

    return re.sub(_FIRST_RELEASE, later, requirements)


def own_source() -> str:
    """A requirement that installs this very release again. The name alone could be anyone's."""
    from importlib.metadata import distribution  # too slow for each write

    installed = distribution("team-pitfalls")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:
        return f"team-pitfalls=={installed.version}"
    url = without_credentials(origin["url"])
    if vcs := origin.get("vcs_info"):
        # With "name @" in front, an older pip refuses git+file:
        return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    folder = _clone_at(url)
    if folder and (site := site_of(origin_url(folder))):  # CI cannot reach this machine
        return f"git+{site}@{commit_at(folder, 'HEAD')}"
    return url


def _own_commit(source: str) -> str | None:
    if source.startswith("git+"):
        return source.rpartition("@")[2]
    folder = _clone_at(source)
    return commit_at(folder, "HEAD") if folder else None


def _clone_at(url: str) -> Path | None:
    folder = Path(unquote(urlsplit(url).path))
    return folder if url.startswith("file:") and project_at(folder) == folder else None
