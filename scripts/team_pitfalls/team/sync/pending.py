"""The changes that only this clone has."""

import re

from team_pitfalls.base.names import IN_PROJECT, LAUNCHER, REQUIREMENTS, TEAM_RECORD
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.git.run import git_paths
from team_pitfalls.knowledge.layers.finding import find_enclosing_kb
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.team_record import TeamRecord, load_record
from team_pitfalls.knowledge.markdown.parse import refuse_if_emptied
from team_pitfalls.knowledge.writer.lint import find_secret_faults
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.state.installed import find_recorded_kb
from team_pitfalls.state.places import PERSONAL, PROJECT
from team_pitfalls.team import snapshot
from team_pitfalls.team.changes import LessonChange, changes
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.snapshot import Files, lessons


def pending(clone: Clone) -> list[LessonChange]:
    """What the working tree has that upstream did not, without asking the network."""
    before, after = read_compared_files(clone, None, None)
    return changes(lessons(before), lessons(after))


def read_compared_files(clone: Clone, base: str | None, head: str | None) -> tuple[Files, Files]:
    """The files before and after. By default: what we share with upstream, and the working tree."""
    start, end = _resolve_range(clone, base, head)
    return clone.files(start), clone.files(end) if end else clone.read_working_files()


def read_team_record(clone: Clone, base: str | None, head: str | None) -> TeamRecord | None:
    """The record at the end of a comparison, if the project follows a team there."""
    _, end = _resolve_range(clone, base, head)
    if end:
        record = TeamRecord.parse(clone.git.ask("show", f"{end}:{clone.prefix}{TEAM_RECORD}") or "")
    else:
        record = load_record(clone.kb)
    return record if record.commits else None


def list_changed_code(clone: Clone, base: str | None, head: str | None) -> list[str]:
    """Which of the pin and the launcher differ, as in `compared`. They decide what hooks run."""
    start, end = _resolve_range(clone, base, head)
    paths = [clone.prefix + name for name in (REQUIREMENTS, LAUNCHER)]
    if not start:
        return []
    commits = [start, end] if end else [start]
    return git_paths(clone.git.root, "diff", "--name-only", *commits, "--", *paths)


def _resolve_range(
    clone: Clone, base: str | None, head: str | None
) -> tuple[str | None, str | None]:
    """The commits to compare. An end of None stands for the working tree."""
    if base and not head and ".." in base:
        base, head = (name or "HEAD" for name in re.split(r"\.{2,3}", base, maxsplit=1))
    for name in base, head:
        if name and not clone.git.resolve_commit(name):
            raise Refusal("bad-range", f"{name!r} is not a commit in this clone. Is it fetched?")

    if base:
        start = clone.git.ask("merge-base", base, head or "HEAD") or clone.git.resolve_commit(base)
    elif upstream := clone.remote.upstream():
        start = clone.base(upstream)
    else:
        start = clone.git.resolve_commit("HEAD")
    return start, head


def open_shared_clone(scope: Scope) -> Clone:
    """The clone that `propose` and `sync` work in."""
    if scope.main.kind == PERSONAL:
        raise Refusal("no-kb", "Personal lessons are never shared, and there are no others here.")
    is_asked_for = (
        scope.is_chosen
        or str(scope.kb) == find_recorded_kb(scope.project)
        or str(scope.kb) == find_enclosing_kb(str(scope.cwd))
    )
    if scope.main.kind == PROJECT and not is_asked_for:
        message = f"The lessons in {IN_PROJECT}/ are shared by this project's own commits."
        raise Refusal("usage", f"{message} Commit them with your work, and pull as usual.")
    return Clone(scope.kb)


def own_files(clone: Clone) -> Files:
    """Our files, for a merge. An emptied one is refused, as it would look like deleted lessons."""
    files = clone.read_working_files()
    for path in filter(is_lesson_file, files):
        refuse_if_emptied(path, files[path])
    return files


def require_safe_to_share(files: Files, upstream: Files) -> None:
    """Refuse damage or a secret, which a hand edit can bring, before it leaves this machine."""
    changed = {path: text for path, text in files.items() if upstream.get(path) != text}
    for document in snapshot.documents(changed):
        for fault in document.damage, *find_secret_faults(document.path, files[document.path]):
            if fault:
                raise Refusal(fault.code, f"{fault}\nNothing was pushed. Mend that first.")
