"""Plain Git's merges: the driver that it calls, and mending what it left without one."""

from pathlib import Path

from team_pitfalls.authoring.saving import locked, store
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.installation import own_command
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode, read
from team_pitfalls.formats import conflicts
from team_pitfalls.formats.conflicts import Side
from team_pitfalls.git.facts import own_setting
from team_pitfalls.git.folders import project_root
from team_pitfalls.git.run import GitFailed, git, git_paths
from team_pitfalls.lessons.layout import is_index, is_lesson_file
from team_pitfalls.store.listing import all_lesson_files
from team_pitfalls.team.merge import Conflict
from team_pitfalls.team.merge_files import merge_files, merge_index
from team_pitfalls.team.snapshot import is_shared


def driver_settings() -> dict[str, str]:
    """What tells Git the meaning of `merge=pitfalls` in .gitattributes."""
    return {
        "merge.pitfalls.name": "team-pitfalls: entry by entry",
        "merge.pitfalls.driver": f"{own_command().replace('%', '%%')} merge-driver %O %A %B %P",
    }


def register(kb: Path) -> None:
    """Give those settings to the repository around a knowledge base."""
    for name, value in driver_settings().items():
        if own_setting(kb, name) != value:
            git(kb, "config", name, value)


def drive(base: Path, ours: Path, theirs: Path, name: str) -> list[str]:
    """Merge into `ours`, as Git asks of a driver. Gives what is left for a person."""
    path = _from_the_knowledge_base(name)
    try:
        text, clashes = _merge(path, read(base), read(ours), read(theirs))
    except Refusal as refusal:  # not ours to understand, so Git's line merge must do
        is_clean = _merge_lines(base, ours, theirs)
        return [] if is_clean and not is_lesson_file(path) else [refusal.message]
    replace_files({ours: text})
    if not clashes and conflicts.has_markers(text):
        return ["both sides changed the heading"]
    return [f"{clash.lesson.key} was changed on both sides" for clash in clashes]


def resolve(kb: Path) -> list[str]:
    """Merge again, by lesson, each file in which Git left markers. Gives the paths changed."""
    with locked(kb):
        files = {}
        for path in all_lesson_files(kb):
            text = read_or_empty(kb / path).removeprefix("\ufeff")
            if not conflicts.has_markers(text):
                continue
            try:
                merged, _ = _merge(path, *(_stages(kb, path, text) or _marked_sides(text)))
            except Refusal:
                continue  # lint reports the markers
            files[path] = merged or None
        return store(kb, files)


def _from_the_knowledge_base(name: str) -> str:
    """Git names a file from the repository's root, and the knowledge base may lie in a folder."""
    for depth in 4, 2:  # references/repos/shop/glossary.md, references/git.md
        tail = "/".join(name.split("/")[-depth:])
        if is_shared(tail):
            return tail
    return name


def _merge(path: str, base: str, ours: str, theirs: str) -> tuple[str, list[Conflict]]:
    if is_index(path):
        return merge_index(path, base, ours, theirs), []
    if not is_lesson_file(path):
        raise Refusal("conflict", f"both sides changed {path}")
    merged = merge_files({path: base}, {path: ours}, {path: theirs})
    return merged.files.get(path, ""), merged.conflicts


def _merge_lines(base: Path, ours: Path, theirs: Path) -> bool:
    try:
        git(Path.cwd(), "merge-file", str(ours), str(base), str(theirs))
    except GitFailed:
        return False
    return True


def _stages(kb: Path, path: str, text: str) -> list[str] | None:
    """The three versions in Git's index, unless a person has since edited the file."""
    rows = git_paths(kb, "ls-files", "--unmerged", "--", path) if project_root(kb) else []
    if not rows:
        return None
    stages = ["", "", ""]
    for row in rows:
        _, sha, stage, *_ = row.split()
        stages[int(stage) - 1] = decode(git(kb, "cat-file", "blob", sha), path)
    known = {line for stage in stages for line in stage.split("\n")}
    for line in text.split("\n"):
        if line not in known and not conflicts.has_markers(line):
            return None
    return stages


def _marked_sides(text: str) -> list[str]:
    # With no base on record, nothing counts as deleted.
    base = conflicts.side(text, Side.BASE) if "\n|||||||" in text else ""
    return [base, conflicts.side(text, Side.OURS), conflicts.side(text, Side.THEIRS)]
