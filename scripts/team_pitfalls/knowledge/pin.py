"""The release that a knowledge base's CI and hooks install, and raising it to this one."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.version import Version

from team_pitfalls import __version__
from team_pitfalls.git.facts import read_origin_url, resolve_commit
from team_pitfalls.git.urls import to_web_url, without_credentials
from team_pitfalls.knowledge.layers.scope import find_project_at

_RELEASE_COMMENT = r"# (?:team-pitfalls \d|The release of team-pitfalls)"
_ANY_PIN = r"^\s*(?![#-])\S"
_GIT_URL = r"(?:team-pitfalls *@ *)?git\+\w+://[^/]*/[^@#\s]*"  # without its commit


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
    return _read_pinned_version(requirements) > Version(__version__)


def pins_an_earlier_release(requirements: str) -> bool:
    """Whether some requirements install an older release, which may misread our lessons."""
    return bool(requirements) and _read_pinned_version(requirements) < Version(__version__)


def _read_pinned_version(requirements: str) -> Version:
    """A pin that does not say its version counts as the oldest."""
    pinned = re.search(r"(?:# team-pitfalls |team-pitfalls==)(\d+(?:\.\d+)*)", requirements)
    return Version(pinned[1] if pinned else "0")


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
    return f"# team-pitfalls {__version__}, which hooks and CI install."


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
