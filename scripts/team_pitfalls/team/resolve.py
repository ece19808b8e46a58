"""The part of `lint --fix` that finishes a merge of plain Git's."""

from contextlib import suppress
from pathlib import Path

from team_pitfalls.authoring.saving import locked
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode
from team_pitfalls.formats import conflicts
from team_pitfalls.formats.conflicts import Side
from team_pitfalls.git.folders import project_root
from team_pitfalls.git.run import git, git_paths
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.store.listing import all_lesson_files
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.driver import merge_one
from team_pitfalls.team.merge_files import sides_of, with_lessons
from team_pitfalls.team.pulls import mark_mended, mended, unmended_pulls
from team_pitfalls.team.snapshot import Files, on_disk

_Stages = list[str]  # a file's base, ours and theirs in Git's index; empty where there is none


def resolve(kb: Path) -> list[str]:
    """Bring the lessons to what `sync` would have made of them. Gives the paths changed."""
    with locked(kb) as saver:
        clone = Clone(kb) if project_root(kb) else None
        pulls = unmended_pulls(clone) if clone else []
        files = _merged_again(kb, _unmerged(kb) if clone else {}, is_first_try=bool(pulls))
        changed = {path: text or None for path, text in files.items()}

        with suppress(Refusal, OSError):  # a file is damaged, and lint reports that
            before = clone.working_files() if clone else on_disk(kb)
            after = {
                path: text for path, text in (before | files).items() if path not in files or text
            }
            if clone:
                after = mended(clone, after, pulls)
            after = with_lessons(after, sides_of(after).settled(), {})
            paths = [path for path in {*before, *after} if before.get(path) != after.get(path)]
            fixed = saver.save({path: after.get(path) for path in sorted(paths)})
            if clone:
                mark_mended(clone, pulls)
            return fixed
        return saver.save(changed)


def _merged_again(kb: Path, unmerged: dict[str, _Stages], is_first_try: bool) -> Files:
    """The files that Git could not merge, each merged by lesson."""
    files = {}
    for path in {*all_lesson_files(kb), *unmerged}:
        text = "" if (kb / path).is_symlink() else read_or_empty(kb / path).removeprefix("\ufeff")
        stages = unmerged.get(path, [])
        if conflicts.has_markers(text) and not conflicts.has_our_markers(text):
            versions = stages if _is_untouched(text, stages) else _marked_sides(text)
        elif is_first_try and "" in stages[1:] and text in stages[1:] and text:
            versions = stages  # one side deleted the file, and Git asks no driver about that
        else:
            continue
        with suppress(Refusal):  # lint reports the markers
            files[path], _ = merge_one(path, *versions)
    return files


def _unmerged(kb: Path) -> dict[str, _Stages]:
    stages: dict[str, _Stages] = {}
    for row in git_paths(kb, "ls-files", "--unmerged"):
        info, path = row.split("\t", 1)
        _, sha, stage = info.split()
        if is_lesson_file(path):
            text = decode(git(kb, "cat-file", "blob", sha), path)
            stages.setdefault(path, ["", "", ""])[int(stage) - 1] = text
    return stages


def _is_untouched(text: str, stages: _Stages) -> bool:
    """Whether a file with markers has no line that a person has written since."""
    known = {line for stage in stages for line in stage.split("\n")}
    lines = text.split("\n")
    return bool(stages) and all(line in known or conflicts.has_markers(line) for line in lines)


def _marked_sides(text: str) -> list[str]:
    # With no base on record, nothing counts as deleted.
    base = conflicts.side(text, Side.BASE) if "\n|||||||" in text else ""
    return [base, conflicts.side(text, Side.OURS), conflicts.side(text, Side.THEIRS)]
