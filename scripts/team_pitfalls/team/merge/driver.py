"""The merge driver, which plain Git calls for one file at a time."""

from pathlib import Path

from team_pitfalls.base.files import replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read
from team_pitfalls.git.run import GitFailed, git
from team_pitfalls.knowledge.markdown import conflicts
from team_pitfalls.lessons.layout import is_index, is_lesson_file
from team_pitfalls.team.merge.all_lessons import merge_separately
from team_pitfalls.team.merge.files import merge_files, merge_index
from team_pitfalls.team.merge.one_lesson import Conflict
from team_pitfalls.team.snapshot import is_shared


def drive(base: Path, ours: Path, theirs: Path, name: str) -> list[str]:
    """Merge into `ours`, as Git asks of a driver. Return the problems that a person must solve."""
    path = _find_path_in_kb(name)
    try:
        text, clashes = merge_single_file(path, read(base), read(ours), read(theirs))
    except Refusal as refusal:  # it cannot be merged by lesson, so fall back on Git's line merge
        is_clean = _merge_lines(base, ours, theirs)
        return [] if is_clean and not is_lesson_file(path) else [refusal.message]
    replace_files({ours: text})
    if not clashes and conflicts.has_markers(text):
        return ["both sides changed the heading"]
    return [f"{clash.lesson.key} was changed on both sides" for clash in clashes]


def _find_path_in_kb(name: str) -> str:
    """Git names a file from the repository's root, and the knowledge base may lie in a folder."""
    for depth in 4, 2:  # references/repos/shop/glossary.md, references/git.md
        tail = "/".join(name.split("/")[-depth:])
        if is_shared(tail):
            return tail
    return name


def merge_single_file(path: str, base: str, ours: str, theirs: str) -> tuple[str, list[Conflict]]:
    """Merge the three versions of one file. A version is empty if the file is absent there."""
    if is_index(path):
        return merge_index(path, base, ours, theirs), []
    if not is_lesson_file(path):
        raise Refusal("conflict", f"both sides changed {path}")
    merged = merge_files({path: base}, {path: ours}, {path: theirs}, merge_separately)
    return merged.files.get(path, ""), merged.conflicts


def _merge_lines(base: Path, ours: Path, theirs: Path) -> bool:
    """Merge into `ours` line by line, and return whether that left no conflict."""
    try:
        git(Path.cwd(), "merge-file", str(ours), str(base), str(theirs))
    except GitFailed:
        return False
    return True
