"""Which file of a knowledge base holds what. Paths are relative to the knowledge base."""

from team_pitfalls.base.names import REFERENCES
from team_pitfalls.lessons.key import get_key_area
from team_pitfalls.lessons.lesson import GLOSSARY_TYPES, Lesson, Repo
from team_pitfalls.lessons.repo import normalise_repo_name

REPOS = f"{REFERENCES}/repos"
INDEX = "INDEX.md"


def get_layer_folder(repo: Repo) -> str:
    """Return the path of a layer's folder."""
    return f"{REPOS}/{repo}" if repo else REFERENCES


def get_index_path(repo: Repo) -> str:
    """Return the path of a layer's index."""
    return f"{get_layer_folder(repo)}/{INDEX}"


def get_lesson_path(lesson: Lesson) -> str:
    """Return the path of the file in which a lesson belongs."""
    if lesson.repo is None:
        name = get_key_area(lesson.key)
    elif lesson.type in GLOSSARY_TYPES:
        name = "glossary"
    else:
        name = "corrections"
    return f"{get_layer_folder(lesson.repo)}/{name}.md"


def get_layer_for_path(path: str) -> Repo:
    """Return the layer that holds a file."""
    folder = path.rpartition("/")[0]
    if folder == REFERENCES:
        return None
    return normalise_repo_name(folder.rpartition("/")[2])


def is_lesson_file(path: str) -> bool:
    """Whether lessons are read from a path."""
    folder, _, name = path.rpartition("/")
    if not _is_layer_folder(folder):
        return False
    return name.endswith(".md") and name != INDEX and not name.startswith(".")


def is_index(path: str) -> bool:
    """Whether a path is a layer's index."""
    folder, _, name = path.rpartition("/")
    return _is_layer_folder(folder) and name == INDEX


def _is_layer_folder(folder: str) -> bool:
    return folder == REFERENCES or folder.rpartition("/")[0] == REPOS
