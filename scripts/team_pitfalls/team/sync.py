"""`sync`: taking upstream's lessons in, and for some teams pushing ours straight out."""

from collections.abc import Sequence
from typing import NamedTuple

from team_pitfalls.authoring.saving import locked, store
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.git.clone import SYNCED, Blobs, Clone
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.lessons.lesson import LessonId
from team_pitfalls.store.scope import Scope
from team_pitfalls.team import snapshot
from team_pitfalls.team.diff import LessonChange, changes, summary
from team_pitfalls.team.driver import register
from team_pitfalls.team.merge import Conflict, pick
from team_pitfalls.team.pending import LANDED, Upstream, fetch_upstream, pending, refuse_to_share
from team_pitfalls.team.snapshot import Files, is_shared, lessons

ATTEMPTS = 8  # to push, while others keep getting there first


class Synced(NamedTuple):
    """What changed in the working tree, what was pushed, and what is still ours alone."""

    pulled: list[LessonChange]
    pushed: list[LessonChange]
    pending: list[LessonChange]
    conflicts: list[Conflict]


def sync(scope: Scope, discard: Sequence[str], push: bool) -> Synced:
    """Merge upstream into the working tree. Files change last, after all that can fail."""
    clone = Clone(scope.kb)
    clone.require_ready()
    with locked(scope.kb):
        ours = snapshot.on_disk(scope.kb)
        dropped = [_pending_id(clone, scope, parse_key(key)) for key in discard]
        fetched = fetch_upstream(clone, counts_as_sync=True)
        for left in reversed(range(ATTEMPTS)):
            merged = fetched.merge(ours, dropped)
            theirs = clone.files(fetched.upstream)
            unshared = changes(lessons(theirs), lessons(merged.files))
            head = _joined(fetched, dropped)
            others = _other_files(clone, head)
            if not push or merged.conflicts:
                break
            try:
                head = _pushed(fetched, head, merged.files, unshared)
                break
            except Refusal as refusal:
                later = (
                    fetch_upstream(clone, True) if refusal.code == "rejected" and left else fetched
                )
                if later.upstream == fetched.upstream:
                    raise
                fetched = later
        store(scope.kb, dict.fromkeys(ours) | merged.files)
        _move_to(clone, head, others)
        for proposal in fetched.landed:
            clone.run("update-ref", "-d", f"{LANDED}/{proposal}")
        register(scope.kb)
    pulled = changes(lessons(ours), lessons(merged.files))
    if push and not merged.conflicts:
        return Synced(pulled, unshared, [], [])
    return Synced(pulled, [], unshared, merged.conflicts)


def _pending_id(clone: Clone, scope: Scope, key: str) -> LessonId:
    unshared = [change.lesson.id for change in pending(clone)]
    ids = [id for id in unshared if id[1] == key and (id[0] == scope.repo or not scope.named)]
    if not ids:
        hint = did_you_mean(key, (id[1] for id in unshared)) or "; `pitfalls status` lists them"
        raise Refusal("unknown-key", f"{key} is not among the pending changes{hint}")
    if len(ids) > 1:
        raise Refusal("usage", f"{key} is pending in several layers. Add --repo NAME or --general.")
    return ids[0]


def _joined(fetched: Upstream, dropped: Sequence[LessonId] = ()) -> str | None:
    """The commit for HEAD: it has upstream's knowledge base, and nothing else of upstream's."""
    clone, upstream, base, _ = fetched
    head = clone.commit_at("HEAD")
    if not upstream or upstream == base:
        return head
    start = clone.ask("merge-base", "HEAD", upstream) or clone.run(
        "hash-object", "-ttree", "/dev/null"
    )
    touched = clone.run("diff", "--name-only", "--no-renames", "-z", start, upstream).split("\0")
    ours_alone = all(path.startswith(clone.prefix) for path in touched if path)
    if ours_alone and (not head or clone.contains(upstream, head)):
        return upstream
    committed = fetched.merge(clone.files(head), dropped)
    files = clone.files(upstream) if committed.conflicts else committed.files
    blobs = clone.with_files(_merge_others(*map(clone.blobs, (base, head, upstream))), files)
    if not ours_alone:
        same = blobs == clone.blobs(head) == clone.blobs(base)
        message = f"Sync lessons\n\n{SYNCED}: {upstream}"
        return head if same else clone.commit([head], blobs, message)
    return clone.commit([head, upstream], blobs, "Merge the team's lessons")


def _merge_others(base: Blobs, ours: Blobs, theirs: Blobs) -> Blobs:
    merged = {}
    for path in {*ours, *theirs}:
        blobs = pick(base.get(path), ours.get(path), theirs.get(path))
        if len(blobs) > 1 and not is_shared(path):
            raise Refusal("diverged", f"Both sides changed {path}. Merge it with: git pull")
        if blobs[-1]:
            merged[path] = blobs[-1]
    return merged


def _other_files(clone: Clone, head: str | None) -> list[str]:
    """The files other than lessons that moving HEAD will replace. None may have edits."""
    old, new = clone.blobs(clone.commit_at("HEAD")), clone.blobs(head)
    changed = [p for p in {*old, *new} if old.get(p) != new.get(p) and not is_shared(p)]
    paths = [clone.prefix + path for path in changed]
    if paths and (dirty := clone.run("status", "--porcelain", "--", *paths)):
        said = "Upstream changed files that you have edited. Commit or undo your edits first:"
        raise Refusal("diverged", f"{said}\n{dirty}")
    return paths


def _pushed(
    fetched: Upstream, head: str | None, files: Files, found: list[LessonChange]
) -> str | None:
    """Push the merged files, and give the commit for HEAD."""
    clone, upstream = fetched.clone, fetched.upstream
    refuse_to_share(files, clone.files(upstream))
    # Local commits go along only where all of them are the knowledge base's, and meant for it.
    whole = not clone.prefix and clone.branch == clone.shared_branch()
    parent = head if whole else upstream
    if not whole and not upstream:
        raise Refusal("no-upstream", "The remote is empty. Push the project first, with git push.")
    blobs = clone.blobs(parent)
    if "SKILL.md" not in blobs:
        blobs = clone.unshared_files() | blobs
    commit = clone.commit([parent], clone.with_files(blobs, files), summary(found))
    if commit != upstream:
        way_out = "If the branch is protected, use: pitfalls propose"
        clone.push(commit, clone.shared_branch(), way_out)
    if whole:
        clone.ask("branch", "--set-upstream-to", f"{clone.remote}/{clone.branch}")
        return commit
    return _joined(fetched._replace(upstream=commit))


def _move_to(clone: Clone, head: str | None, others: list[str]) -> None:
    old = clone.commit_at("HEAD")
    if not head or head == old:
        return
    before, after = clone.blobs(old), clone.blobs(head)
    if others:
        clone.run("restore", f"--source={head}", "--staged", "--worktree", "--", *others)
    clone.run("update-ref", "-m", "pitfalls sync", "HEAD", head)
    if moved := [clone.prefix + p for p in {*before, *after} if before.get(p) != after.get(p)]:
        clone.run("reset", "--quiet", "--", *moved)
    if not old:
        clone.ask("branch", "--set-upstream-to", f"{clone.remote}/{clone.shared_branch()}")
