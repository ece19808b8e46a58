"""The layers and files that a knowledge base has on disk."""

from pathlib import Path

from team_pitfalls.base.disk import names_in
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.lessons.layout import REPOS, is_lesson_file
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.lessons.repo import normal_name


def folders(kb: Path, repo: Repo) -> list[str]:
    """A layer's folders: one, unless a person made it in another letter case."""
    if repo is None:
        return [REFERENCES]
    return [f"{REPOS}/{name}" for name in names_in(kb / REPOS) if normal_name(name) == repo]


def lesson_files(kb: Path, repo: Repo) -> list[str]:
    """The files of one layer."""
    files = []
    for folder in folders(kb, repo):
        files += _files_in(kb, folder)
    return files


def repos(kb: Path) -> list[str]:
    """The repos that have a layer."""
    names = [name for name in names_in(kb / REPOS) if _files_in(kb, f"{REPOS}/{name}")]
    return sorted(set(map(normal_name, names)))


def all_lesson_files(kb: Path) -> list[str]:
    """The files of every layer."""
    files = lesson_files(kb, None)
    for name in names_in(kb / REPOS):
        files += _files_in(kb, f"{REPOS}/{name}")
    return files


def _files_in(kb: Path, folder: str) -> list[str]:
    paths = (f"{folder}/{name}" for name in names_in(f"{kb}/{folder}"))
    return [path for path in paths if is_lesson_file(path)]
