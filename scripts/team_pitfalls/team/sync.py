"""`sync`: taking upstream's lessons in, and for some teams pushing ours straight out."""

from collections.abc import Sequence
from typing import NamedTuple

from team_pitfalls.authoring.saving import locked, store
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.git.facts import empty_tree
from team_pitfalls.git.run import git_paths
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import LessonId
from team_pitfalls.store.scope import Scope
from team_pitfalls.team import snapshot
from team_pitfalls.team.changes import LessonChange, changes, summary
from team_pitfalls.team.clone import SYNCED, Blobs, Clone, differing
from team_pitfalls.team.driver import register
from team_pitfalls.team.merge import Conflict, pick
from team_pitfalls.team.merge_files import Merged
from team_pitfalls.team.pending import pending, refuse_to_share
from team_pitfalls.team.proposals import LANDED
from team_pitfalls.team.snapshot import Files, is_shared, lessons
from team_pitfalls.team.upstream import Upstream, fetch_upstream

ATTEMPTS = 8  # to push, while others keep getting there first


class Synced(NamedTuple):
    """What changed in the working tree, what was pushed, and what is still ours alone."""

    pulled: list[LessonChange]
    pushed: list[LessonChange]
    pending: list[LessonChange]
    conflicts: list[Conflict]


class _Exchange(NamedTuple):
    """What the working tree and HEAD are to become."""

    merged: Merged
    unshared: list[LessonChange]
    head: str | None
    other_files: list[str]


def sync(scope: Scope, discard: Sequence[str], push: bool) -> Synced:
    """Merge upstream into the working tree. Files change last, after all that can fail."""
    clone = Clone(scope.kb)
    clone.require_ready()
    with locked(scope.kb):
        ours = snapshot.on_disk(scope.kb)
        dropped = [_pending_id(clone, scope, parse_key(key)) for key in discard]
        upstream = fetch_upstream(clone, counts_as_sync=True)
        for attempt in range(1, ATTEMPTS + 1):
            try:
                exchange = _exchange(upstream, ours, dropped, push)
                break
            except Refusal as refusal:
                if refusal.code != "rejected" or attempt == ATTEMPTS:
                    raise
                tried, upstream = upstream, fetch_upstream(clone, counts_as_sync=True)
                if upstream.commit == tried.commit:
                    raise  # nobody got there first, so the remote has another reason

        store(scope.kb, dict.fromkeys(ours) | exchange.merged.files)
        _move_to(clone, exchange.head, exchange.other_files)
        for proposal in upstream.landed:
            clone.git.run("update-ref", "-d", f"{LANDED}/{proposal}")
        register(scope.kb)

    files, conflicts = exchange.merged
    pulled = changes(lessons(ours), lessons(files))
    if push and not conflicts:
        return Synced(pulled, exchange.unshared, [], [])
    return Synced(pulled, [], exchange.unshared, conflicts)


def _pending_id(clone: Clone, scope: Scope, key: str) -> LessonId:
    unshared = [change.lesson for change in pending(clone)]
    named = [lesson for lesson in unshared if lesson.key == key]
    if scope.named:
        named = [lesson for lesson in named if lesson.repo == scope.repo]
    if not named:
        keys = [lesson.key for lesson in unshared]
        hint = did_you_mean(key, keys) or "; `pitfalls status` lists them"
        raise Refusal("unknown-key", f"{key} is not among the pending changes{hint}")
    if len(named) > 1:
        raise Refusal("usage", f"{key} is pending in several layers. Add --repo NAME or --general.")
    return named[0].id


def _exchange(
    upstream: Upstream, ours: Files, dropped: Sequence[LessonId], push: bool
) -> _Exchange:
    merged = upstream.merge(ours, dropped)
    unshared = changes(lessons(upstream.clone.files(upstream.commit)), lessons(merged.files))
    head = _joined(upstream, dropped)
    other_files = _other_files(upstream.clone, head)
    if push and not merged.conflicts:
        head = _pushed(upstream, head, merged.files, summary(unshared))
    return _Exchange(merged, unshared, head, other_files)


def _joined(upstream: Upstream, dropped: Sequence[LessonId] = ()) -> str | None:
    """The commit for HEAD: it has upstream's knowledge base, and nothing else of upstream's."""
    clone, theirs, base, _ = upstream
    head = clone.git.commit_at("HEAD")
    if not theirs or theirs == base:
        return head
    only_lessons = _changes_only_the_knowledge_base(clone, theirs)
    if only_lessons and (not head or clone.git.contains(theirs, head)):
        return theirs

    committed = upstream.merge(clone.files(head), dropped)
    files = clone.files(theirs) if committed.conflicts else committed.files
    others = _merge_others(clone.blobs(base), clone.blobs(head), clone.blobs(theirs))
    blobs = clone.with_files(others, files)
    if only_lessons:
        return clone.commit([head, theirs], blobs, "Merge the team's lessons")
    if blobs == clone.blobs(head) == clone.blobs(base):
        return head
    return clone.commit([head], blobs, f"Sync lessons\n\n{SYNCED}: {theirs}")


def _changes_only_the_knowledge_base(clone: Clone, commit: str) -> bool:
    start = clone.git.ask("merge-base", "HEAD", commit) or empty_tree(clone.git.root)
    touched = git_paths(clone.git.root, "diff", "--name-only", "--no-renames", start, commit)
    return all(path.startswith(clone.prefix) for path in touched)


def _merge_others(base: Blobs, ours: Blobs, theirs: Blobs) -> Blobs:
    merged = {}
    for path in {*ours, *theirs}:
        *disagreeing, blob = pick(base.get(path), ours.get(path), theirs.get(path))
        if disagreeing and not is_shared(path):
            raise Refusal("diverged", f"Both sides changed {path}. Merge it with: git pull")
        if blob:
            merged[path] = blob
    return merged


def _other_files(clone: Clone, head: str | None) -> list[str]:
    """The files other than lessons that moving HEAD will replace. None may have edits."""
    changed = differing(clone.blobs(clone.git.commit_at("HEAD")), clone.blobs(head))
    paths = [clone.prefix + path for path in changed if not is_shared(path)]
    if paths and (dirty := clone.git.run("status", "--porcelain", "--", *paths)):
        said = "Upstream changed files that you have edited. Commit or undo your edits first:"
        raise Refusal("diverged", f"{said}\n{dirty}")
    return paths


def _pushed(upstream: Upstream, head: str | None, files: Files, message: str) -> str | None:
    """Push the merged files, and give the commit for HEAD."""
    clone = upstream.clone
    refuse_to_share(files, clone.files(upstream.commit))
    # Local commits go along only where all of them are the knowledge base's, and meant for it.
    takes_head = not clone.prefix and clone.branch == clone.shared_branch()
    if not takes_head and not upstream.commit:
        raise Refusal("no-upstream", "The remote is empty. Push the project first, with git push.")

    parent = head if takes_head else upstream.commit
    commit = clone.commit([parent], clone.with_files(clone.to_build_on(parent), files), message)
    if commit != upstream.commit:
        way_out = "If the branch is protected, use: pitfalls propose"
        clone.push(commit, clone.shared_branch(), way_out)
    if not takes_head:
        return _joined(upstream._replace(commit=commit))
    _track_upstream(clone)
    return commit


def _move_to(clone: Clone, head: str | None, other_files: list[str]) -> None:
    old = clone.git.commit_at("HEAD")
    if not head or head == old:
        return
    if other_files:
        clone.git.run("restore", f"--source={head}", "--staged", "--worktree", "--", *other_files)
    clone.git.run("update-ref", "-m", "pitfalls sync", "HEAD", head)
    if moved := differing(clone.blobs(old), clone.blobs(head)):
        clone.git.run("reset", "--quiet", "--", *(clone.prefix + path for path in moved))
    if not old:
        _track_upstream(clone)


def _track_upstream(clone: Clone) -> None:
    clone.git.ask("branch", "--set-upstream-to", f"{clone.remote}/{clone.shared_branch()}")
