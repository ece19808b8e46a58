"""Plain Git's merges: the driver that it calls, and mending what it left without one."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from team_pitfalls.authoring.saving import locked, store
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode, read
from team_pitfalls.formats import conflicts
from team_pitfalls.git.run import git, git_paths
from team_pitfalls.lessons.layout import all_lesson_files, is_lesson_file
from team_pitfalls.store.finding import project_root, read_or_empty
from team_pitfalls.team.merge import Conflict
from team_pitfalls.team.merge_files import merge_files, merge_index
from team_pitfalls.team.snapshot import is_index, is_shared


def own_command() -> str:
    """How a shell starts this very installation, whatever is on its PATH."""
    script = os.path.join(sysconfig.get_path("scripts"), "pitfalls")
    module = [sys.executable, "-P", "-m", "team_pitfalls"]
    return shlex.join([script] if os.path.isfile(script) else module)


def register(kb: Path) -> None:
    """Tell Git what `merge=pitfalls` in .gitattributes means."""
    if project_root(str(kb)):
        command = f"{own_command().replace('%', '%%')} merge-driver %O %A %B %P"
        if command not in os.fsdecode(git(kb, "config", "--local", "--list")):
            git(kb, "config", "merge.pitfalls.name", "team-pitfalls: entry by entry")
            git(kb, "config", "merge.pitfalls.driver", command)


def drive(base: Path, ours: Path, theirs: Path, name: str) -> list[str]:
    """Merge into `ours`, as Git asks of a driver. Gives what is left for a person."""
    tails = ("/".join(name.split("/")[-depth:]) for depth in (4, 2))
    path = next(filter(is_shared, tails), name)  # the knowledge base may lie in a folder
    try:
        text, left = _merge(path, *map(read, (base, ours, theirs)))
    except Refusal as refusal:  # not ours to understand, so Git's line merge must do
        try:
            git(Path.cwd(), "merge-file", str(ours), str(base), str(theirs))
        except Refusal:
            return [refusal.message]
        return [refusal.message] if is_lesson_file(path) else []
    replace_files({ours: text})
    said = [f"{clash.lesson.key} was changed on both sides" for clash in left]
    return said or ["both sides changed the heading"] * bool(conflicts.MARKER.search(text))


def resolve(kb: Path) -> list[str]:
    """Merge again, by lesson, each file in which Git left markers. Gives the paths changed."""
    with locked(kb):
        files = {}
        for path in all_lesson_files(kb):
            if conflicts.MARKER.search(
                text := read_or_empty(str(kb / path)).removeprefix("\ufeff")
            ):
                sides = _stages(kb, path, text) or [conflicts.side(text, s) for s in "|<="]
                if "\n|||||||" not in text and conflicts.side(text, "|") == sides[0]:
                    sides[0] = ""  # with no base on record, nothing counts as deleted
                try:
                    files[path] = _merge(path, *sides)[0] or None
                except Refusal:
                    continue  # lint reports the markers
        return store(kb, files)


def _merge(path: str, base: str, ours: str, theirs: str) -> tuple[str, list[Conflict]]:
    if is_index(path):
        return merge_index(path, base, ours, theirs), []
    if not is_lesson_file(path):
        raise Refusal("conflict", f"both sides changed {path}")
    merged = merge_files({path: base}, {path: ours}, {path: theirs})
    return merged.files.get(path, ""), merged.conflicts


def _stages(kb: Path, path: str, text: str) -> list[str] | None:
    """The three versions in Git's index, unless a person has since edited the file."""
    rows = git_paths(kb, "ls-files", "--unmerged", "--", path) if project_root(str(kb)) else []
    blobs = {row.split()[2]: git(kb, "cat-file", "blob", row.split()[1]) for row in rows}
    stages = [decode(blobs.get(stage, b""), path) for stage in "123"]
    known = {line for stage in stages for line in stage.split("\n")}
    edited = any(
        line not in known and not conflicts.MARKER.match(line) for line in text.split("\n")
    )
    return stages if blobs and not edited else None
