"""Naming a repo and its task. Git's files are read directly: starting Git would slow a hook."""

import os
import re
import unicodedata
from datetime import datetime

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.key import RESERVED
from team_pitfalls.store.finding import git_dirs, read_or_empty

MAX_NAME_BYTES = 200


def normal_name(name: str) -> str:
    """A repo's name in its one spelling, which is safe as a folder and in a link."""
    name = unicodedata.normalize("NFC", name.strip().lower())
    name = re.sub(r'[\x00-\x20\x7f<>:"/\\|?*()\[\]#%`]+', "-", name).rstrip(".") or "-"
    return f"{name}-repo" if RESERVED.fullmatch(name) else name


def parse_name(text: str) -> str:
    """A name that a user gave."""
    if not text.isprintable() or not text.strip(". ") or re.search(r"[/\\]", text):
        raise Refusal("bad-repo", f"{text!r} is not a repo name: give a plain one, such as shop")
    if len(text.encode()) > MAX_NAME_BYTES:
        raise Refusal("too-long", f"a repo name is limited to {MAX_NAME_BYTES} bytes")
    return normal_name(text)


def repo_name(root: str, aliases: dict[str, str]) -> str:
    """The name of the repo at `root`: the same from each of its worktrees."""
    remote = address(origin_url(root))
    if remote:
        for alias in sorted(aliases, key=len, reverse=True):
            if f"/{remote}".lower().endswith(f"/{address(alias).lower()}"):
                return normal_name(aliases[alias])
        return normal_name(remote.rpartition("/")[2])
    parent, name = os.path.split(git_dirs(root)[1])
    hidden = name in (".git", ".bare")
    return normal_name(os.path.basename(parent) if hidden else name.removesuffix(".git"))


def origin_url(root: str) -> str:
    """The URL of the remote `origin`, if there is one."""
    config = read_or_empty(os.path.join(git_dirs(root)[1], "config"))
    found = re.search(r'(?m)^\s*\[remote "origin"\].*\n(?:(?!\s*\[).*\n)*?\s*url *=(.*)', config)
    return found[1].strip().strip('"') if found else ""


def address(url: str) -> str:
    """A remote as `host/owner/name`, whichever protocol and credentials it is written with."""
    url = re.sub(r"^(\w+://)?([^/]*@)?", "", url.strip().replace("\\", "/"))
    url = re.sub(r":(\d+/)?", "/", url, count=1)
    return url.rstrip("/.").removesuffix(".git").strip("/")  # `git clone .` leaves a dot


def site_of(url: str) -> str | None:
    """A remote's address on the web; None for one on this machine."""
    is_local = url.startswith(("/", ".", "file:")) or ":" not in url
    return None if is_local else f"https://{address(url)}"


def default_task(root: str | None, now: datetime) -> str:
    """The branch; on the default branch, where every task shares it, the date too."""
    day = now.date().isoformat()
    if root is None:
        return day
    own, common = git_dirs(root)
    branch = read_or_empty(f"{own}/HEAD").strip().partition("refs/heads/")[2] or "detached"
    default = read_or_empty(f"{common}/refs/remotes/origin/HEAD").strip().partition("origin/")[2]
    return f"{branch} {day}" if branch in (default, "main", "master", "detached") else branch
