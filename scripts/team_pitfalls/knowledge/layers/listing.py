"""The layers and files of a knowledge base, with those that a sparse checkout leaves out."""

import os
from functools import cache
from pathlib import Path

from team_pitfalls.base.disk import list_folder
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.text import read_bytes
from team_pitfalls.git.folders import git_folder, project_root
from team_pitfalls.knowledge.layers.finding import refuse_symlink
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.layout import REPOS, is_lesson_file
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.lessons.repo import normalise_repo_name


def folders(kb: Path, repo: Repo) -> list[str]:
    """List a layer's folders. There is one, unless a person made another in a different case."""
    if repo is None:
        return [REFERENCES]
    return [
        f"{REPOS}/{name}" for name in _list_repo_folders(kb) if normalise_repo_name(name) == repo
    ]


def lesson_files(kb: Path, repo: Repo) -> list[str]:
    """List the lesson files of one layer."""
    files = []
    for folder in folders(kb, repo):
        files += _list_folder_lesson_files(kb, folder)
    return files


def repos(kb: Path) -> list[str]:
    """List the repos that have a layer."""
    names = [
        name for name in _list_repo_folders(kb) if _list_folder_lesson_files(kb, f"{REPOS}/{name}")
    ]
    return sorted(set(map(normalise_repo_name, names)))


def list_all_lesson_files(kb: Path) -> list[str]:
    """List the lesson files of every layer."""
    files = lesson_files(kb, None)
    for name in _list_repo_folders(kb):
        files += _list_folder_lesson_files(kb, f"{REPOS}/{name}")
    return files


def read_file(kb: Path, path: str) -> bytes:
    """Read a file of a knowledge base. Raises OSError."""
    refuse_symlink(kb, path)
    return read_bytes(f"{kb}/{path}")


def unread(kb: Path, path: str, error: OSError) -> Document:
    """Build the document for a listed file that could not be opened."""
    if path in _list_left_out_files(kb):
        return Document.left_out(path)
    return Document.unreadable(path, error)


def _list_repo_folders(kb: Path) -> list[str]:
    names = set()
    for path in _list_left_out_files(kb):
        if path.startswith(f"{REPOS}/"):
            names.add(path.split("/")[2])  # The path is references/repos/NAME/FILE.
    names.update(list_folder(kb / REPOS))
    return sorted(names)


def _list_folder_lesson_files(kb: Path, folder: str) -> list[str]:
    paths = {f"{folder}/{name}" for name in list_folder(f"{kb}/{folder}")}
    paths.update(path for path in _list_left_out_files(kb) if path.rpartition("/")[0] == folder)
    return sorted(filter(is_lesson_file, paths))


@cache
def _list_left_out_files(kb: Path) -> list[str]:
    """List the lesson files that Git tracks, but that a sparse checkout omits."""
    root = project_root(kb)
    if not root or not os.path.exists(f"{git_folder(root)}/info/sparse-checkout"):
        return []
    from team_pitfalls.git.facts import left_out  # Imported here because hooks rarely start Git.

    return list(filter(is_lesson_file, left_out(kb)))
