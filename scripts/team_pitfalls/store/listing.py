"""The layers and files of a knowledge base, with those that a sparse checkout leaves out."""

import os
from functools import cache
from pathlib import Path

from team_pitfalls.base.disk import names_in
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.text import read_bytes
from team_pitfalls.git.folders import git_folder, project_root
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.layout import REPOS, is_lesson_file
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.lessons.repo import normal_name
from team_pitfalls.store.finding import refuse_a_link


def folders(kb: Path, repo: Repo) -> list[str]:
    """A layer's folders: one, unless a person made it in another letter case."""
    if repo is None:
        return [REFERENCES]
    return [f"{REPOS}/{name}" for name in _repo_folders(kb) if normal_name(name) == repo]


def lesson_files(kb: Path, repo: Repo) -> list[str]:
    """The files of one layer."""
    files = []
    for folder in folders(kb, repo):
        files += _files_in(kb, folder)
    return files


def repos(kb: Path) -> list[str]:
    """The repos that have a layer."""
    names = [name for name in _repo_folders(kb) if _files_in(kb, f"{REPOS}/{name}")]
    return sorted(set(map(normal_name, names)))


def all_lesson_files(kb: Path) -> list[str]:
    """The files of every layer."""
    files = lesson_files(kb, None)
    for name in _repo_folders(kb):
        files += _files_in(kb, f"{REPOS}/{name}")
    return files


def read_file(kb: Path, path: str) -> bytes:
    """The bytes of a file of a knowledge base. Raises OSError."""
    refuse_a_link(kb, path)
    return read_bytes(f"{kb}/{path}")


def unread(kb: Path, path: str, error: OSError) -> Document:
    """The document for a listed file that could not be opened."""
    return Document.left_out(path) if path in _left_out(kb) else Document.unreadable(path, error)


def _repo_folders(kb: Path) -> list[str]:
    hidden = (path.split("/")[2] for path in _left_out(kb) if path.startswith(f"{REPOS}/"))
    return sorted({*names_in(kb / REPOS), *hidden})


def _files_in(kb: Path, folder: str) -> list[str]:
    paths = {f"{folder}/{name}" for name in names_in(f"{kb}/{folder}")}
    paths.update(path for path in _left_out(kb) if path.rpartition("/")[0] == folder)
    return sorted(filter(is_lesson_file, paths))


@cache
def _left_out(kb: Path) -> list[str]:
    root = project_root(kb)
    if not root or not os.path.exists(f"{git_folder(root)}/info/sparse-checkout"):
        return []
    from team_pitfalls.git.facts import left_out  # starts Git

    return list(filter(is_lesson_file, left_out(kb)))
