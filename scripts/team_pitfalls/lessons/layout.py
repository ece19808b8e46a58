"""The two layers: which file holds what, and which lesson wins."""

import os
from collections.abc import Iterable
from pathlib import Path

from team_pitfalls.lessons.key import area_of
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.repo import normal_name
from team_pitfalls.store.finding import REFERENCES

REPOS = f"{REFERENCES}/repos"
INDEX = "INDEX.md"


def folder_of(repo: str | None) -> str:
    """A layer's folder."""
    return f"{REPOS}/{repo}" if repo else REFERENCES


def index_of(repo: str | None) -> str:
    """A layer's index."""
    return f"{folder_of(repo)}/{INDEX}"


def home_of(lesson: Lesson) -> str:
    """The file in which a lesson belongs."""
    if lesson.repo is None:
        return f"{REFERENCES}/{area_of(lesson.key)}.md"
    name = "glossary" if lesson.type in ("term", "fact") else "corrections"
    return f"{folder_of(lesson.repo)}/{name}.md"


def layer_of(path: str) -> str | None:
    """The repo whose layer holds a file."""
    folder = path.rpartition("/")[0]
    return None if folder == REFERENCES else normal_name(folder.rpartition("/")[2])


def is_lesson_file(path: str) -> bool:
    """Whether lessons are read from this path, which starts at the knowledge base."""
    folder, _, name = path.rpartition("/")
    in_layer = folder == REFERENCES or folder.rpartition("/")[0] == REPOS
    return in_layer and name.endswith(".md") and name != INDEX and not name.startswith(".")


def folders(kb: Path, repo: str | None) -> list[str]:
    """A layer's folders: one, unless a person made it in another letter case."""
    if repo is None:
        return [REFERENCES]
    return [f"{REPOS}/{name}" for name in _listing(kb, REPOS) if normal_name(name) == repo]


def lesson_files(kb: Path, repo: str | None) -> list[str]:
    """The files of one layer."""
    paths = (f"{folder}/{name}" for folder in folders(kb, repo) for name in _listing(kb, folder))
    return list(filter(is_lesson_file, paths))


def repos(kb: Path) -> list[str]:
    """The repos that have a layer."""
    paths = (f"{REPOS}/{r}/{name}" for r in _listing(kb, REPOS) for name in _listing(kb, REPOS, r))
    return sorted({layer_of(path) or "" for path in paths if is_lesson_file(path)})


def all_lesson_files(kb: Path) -> list[str]:
    """The files of every layer."""
    return [path for repo in (None, *repos(kb)) for path in lesson_files(kb, repo)]


def shadow(lessons: Iterable[Lesson]) -> dict[str, Lesson]:
    """The active lessons as a repo sees them, from its own followed by the general ones."""
    seen: dict[str, Lesson] = {}
    for lesson in lessons:
        if lesson.active:
            seen.setdefault(lesson.key, lesson)
    return seen


def _listing(*parts: Path | str) -> list[str]:
    try:
        return sorted(os.listdir(os.path.join(*parts)))
    except (FileNotFoundError, NotADirectoryError):
        return []
