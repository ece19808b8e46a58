"""The release that a knowledge base's CI installs, and raising it when lessons need a later one."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from team_pitfalls.checks.kinds import find_first_release
from team_pitfalls.git.facts import read_origin_url, resolve_commit
from team_pitfalls.git.urls import to_web_url, without_credentials
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.lessons.release import Release
from team_pitfalls.store.scope import find_project_at

# The commits by which teams have pinned earlier releases. In those, `lint` and `check --strict`
# fail on a field or a check that they do not know.
_COMMITS: dict[Release, str] = {"0.1": "3ee14c9", "0.2": "a029005"}
_RELEASE_COMMENT = r"# (?:team-pitfalls \d|The release of team-pitfalls)"
_ANY_PIN = r"^\s*(?![#-])\S"
_GIT_URL = r"(?:team-pitfalls *@ *)?git\+\w+://[^/]*/[^@#\s]*"  # without its commit


def find_minimum_release(lessons: Iterable[Lesson]) -> Release:
    """The first release that knows every part of some lessons."""
    releases: set[Release] = {"0.1"}
    for lesson in lessons:
        releases.update(field.since for field in FIELDS if getattr(lesson, field.name))
        releases.update(map(find_first_release, lesson.checks))
        if len(lesson.checks) > 1:
            releases.add("0.2")
    return max(releases)


def pins_a_release_before(needed: Release, requirements: str) -> bool:
    """Whether some requirements install a release that is too old."""
    too_old = [release for release in _COMMITS if release < needed]
    return any(re.search(_build_pin_regex(release), requirements) for release in too_old)


def render_new_pin() -> str:
    """Requirements that name this release. The launcher reads the version in the comment."""
    return f"{_describe_release()}\n{build_own_requirement()}\n"


def raise_pin(requirements: str) -> str:
    """Requirements that name this release, in place of another. Their other lines stay."""
    source = build_own_requirement()
    commit = _find_own_commit(source)
    lines = [line for line in requirements.splitlines() if not re.match(_RELEASE_COMMENT, line)]
    pins = [line for line in lines if re.search(_ANY_PIN, line)]
    if not pins:
        return "\n".join([render_new_pin().rstrip(), *lines, ""])

    old_line = next((line for line in pins if "pitfalls" in line), pins[0])
    url = re.match(_GIT_URL, old_line)
    if commit and url:
        new_line = f"{url[0]}@{commit}"  # the team can reach the place that it names now
    elif "file:" not in source or "file:" in old_line:
        new_line = source
    else:
        return requirements  # nobody else could install from this machine
    if new_line == old_line and _describe_release() in requirements:
        return requirements
    lines[lines.index(old_line)] = new_line
    return "\n".join([*lines, _describe_release(), ""])


def pins_a_later_release(requirements: str) -> bool:
    """Whether some requirements say that they install a newer release than this one."""
    pinned = re.search(r"(?m)^# team-pitfalls (\d[\d.]*)", requirements)
    return pinned is not None and _parse_version(pinned[1]) > _parse_version(_read_own_version())


def explain_unreachable_pin(requirements: str) -> str | None:
    """Why CI and cloud agents could not install what some requirements name."""
    form = "git+https://HOST/OWNER/team-pitfalls@COMMIT"
    if re.search(r"(?m)^[^#\n]*file:", requirements):
        return f"names a path on this machine; for teammates and CI, change it to {form}"
    if re.search(r"(?m)^[^#\n]*ssh://", requirements):
        hint = f"change it to {form}, and for a private copy give them a token"
        return f"installs over SSH, and CI and cloud agents have no key; {hint}"
    return None


def _describe_release() -> str:
    return f"# team-pitfalls {_read_own_version()}, which hooks and CI install."


def _read_own_version() -> str:
    from importlib.metadata import version  # too slow for each write

    return version("team-pitfalls")


def _parse_version(text: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", text)))


def build_own_requirement() -> str:
    """A requirement that installs this release. The bare name could be someone else's package."""
    from importlib.metadata import distribution  # too slow for each write

    installed = distribution("team-pitfalls")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:
        return f"team-pitfalls=={installed.version}"
    url = without_credentials(origin["url"])
    if vcs := origin.get("vcs_info"):
        # With "name @" in front, an older pip refuses git+file:
        return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    folder = _find_local_clone(url)
    site = to_web_url(read_origin_url(folder)) if folder else None
    if folder and site:  # CI cannot reach this machine, so the clone's remote is named
        return f"git+{site}@{resolve_commit(folder, 'HEAD')}"
    return url


def _find_own_commit(source: str) -> str | None:
    if source.startswith("git+"):
        return source.rpartition("@")[2]
    folder = _find_local_clone(source)
    return resolve_commit(folder, "HEAD") if folder else None


def _find_local_clone(url: str) -> Path | None:
    folder = Path(unquote(urlsplit(url).path))
    return folder if url.startswith("file:") and find_project_at(folder) == folder else None


def _build_pin_regex(release: Release) -> str:
    """A regex for the line that pins a release."""
    pin = rf"@{_COMMITS[release]}[0-9a-f]*|team-pitfalls=={re.escape(release)}\.0"
    return rf"(?m)^[^#\n]*(?:{pin})\b.*$"
