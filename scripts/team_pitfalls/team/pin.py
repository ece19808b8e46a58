"""The release that a knowledge base's CI installs, and raising it when lessons need a later one."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from team_pitfalls.checks.kinds import is_plain, needs_release_3
from team_pitfalls.git.facts import commit_at, origin_url
from team_pitfalls.git.urls import site_of, without_credentials
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.store.scope import project_at

REQUIREMENTS = "scripts/requirements.txt"

# The `lint` and `check --strict` of each fail on a field or a check that it does not know.
_RELEASES = {1: ("3ee14c9", "0.1.0"), 2: ("a029005", "0.2.0")}  # a commit and a version


def release_needed(lessons: Iterable[Lesson]) -> int:
    """The first release that knows every part of some lessons: 1 for 0.1, and so on."""
    needed = 1
    for lesson in lessons:
        if any(map(needs_release_3, lesson.checks)):
            return 3
        has_a_new_field = any(field.is_new and getattr(lesson, field.name) for field in FIELDS)
        if has_a_new_field or len(lesson.checks) > 1 or not all(map(is_plain, lesson.checks)):
            needed = 2
    return needed


def pins_a_release_before(needed: int, requirements: str) -> bool:
    """Whether some requirements install a release that is too old."""
    return any(re.search(_pin_of(release), requirements) for release in range(1, needed))


def raised(requirements: str) -> str:
    """Requirements that name this release, in place of an earlier one."""
    own = own_source()

    def later(line: re.Match[str]) -> str:
        # The team's CI can reach the place that it names now, and not this machine.
        commit = _own_commit(own)
        if commit and line["commit"]:
            return line[0].replace(line["commit"], f"@{commit}")
        return line[0] if "file:" in own else own

    for release in _RELEASES:
        requirements = re.sub(_pin_of(release), later, requirements)
    return requirements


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


def _pin_of(release: int) -> str:
    """A regex for the line that pins a release."""
    commit, version = _RELEASES[release]
    pin = rf"(?P<commit>@{commit}[0-9a-f]*)|team-pitfalls=={re.escape(version)}"
    return rf"(?m)^[^#\n]*(?:{pin})\b.*$"
