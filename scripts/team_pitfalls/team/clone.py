"""The Git repository around a knowledge base, seen only through the knowledge base's folder."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode
from team_pitfalls.git import facts
from team_pitfalls.git.repository import Blob, Repository
from team_pitfalls.store.scope import project_at
from team_pitfalls.team import snapshot
from team_pitfalls.team.remote import Remote
from team_pitfalls.team.snapshot import Files, is_shared

Blobs = dict[str, Blob]  # by path from the knowledge base

SYNCED = "Pitfalls-Synced"  # a trailer that names the upstream commit whose lessons a commit has


class Clone:
    """`prefix` is the knowledge base's folder, empty when it is the whole repository."""

    def __init__(self, kb: Path) -> None:
        root = project_at(kb)
        if root is None:
            raise Refusal("no-repo", f"{kb} is in no Git repository. Run `git init` there.")
        self.kb = kb
        self.git = Repository(root)
        self.prefix = "" if kb == root else f"{kb.relative_to(root).as_posix()}/"
        self.remote = Remote(self.git)

    def setting(self, name: str) -> str | None:
        """A value in Git's config."""
        return facts.setting(self.git.root, name)

    def base(self, upstream: str | None, head: str = "HEAD") -> str | None:
        """The latest upstream commit whose lessons this clone has taken in."""
        if not upstream or not self.git.commit_at(head):
            return None
        base = self.git.ask("merge-base", head, upstream)
        trailers = "--no-show-signature", f"--format=%(trailers:key={SYNCED},valueonly)"
        for mark in self.git.run("log", *trailers, f"{upstream}..{head}").split():
            if self.git.contains(upstream, mark) and (not base or self.git.contains(mark, base)):
                return mark
        return base

    def require_ready(self) -> None:
        """Refuse a clone that is in no state to share."""
        if verb := self.git.find_command_in_progress():
            way_out = f"Finish it, or run `git {verb} --abort`, then try again."
            raise Refusal("git-state", f"A {verb} is in progress in {self.kb}. {way_out}")
        if not self.remote.branch:
            raise Refusal("git-state", f"HEAD is detached in {self.kb}. Run: git switch BRANCH")
        if not self.remote.name:
            raise Refusal("no-remote", f"{self.kb} has no remote. Run: git remote add origin URL")
        if (self.kb / REFERENCES).is_symlink():
            said = f"{REFERENCES} is a link, and Git shares no file behind one. Make it a folder."
            raise Refusal("link", said)

    def blobs(self, commit: str | None) -> Blobs:
        """Every file in the knowledge base's folder at a commit."""
        tree = self.git.tree(commit, self.prefix) if commit else {}
        return {path.removeprefix(self.prefix): blob for path, blob in tree.items()}

    def files(self, commit: str | None) -> Files:
        """The shared files at a commit."""
        blobs = self.blobs(commit)
        return {path: self._text(blobs[at], path) for path, at in self.holders(blobs).items()}

    def working_files(self) -> Files:
        """The shared files as the user has them. One that Git has left out is not deleted."""
        files = snapshot.on_disk(self.kb)
        for path in filter(is_shared, facts.left_out(self.kb)):
            sha = self.git.run("rev-parse", f":0:{self.prefix}{path}")
            files[path] = self._text(Blob("", sha), path)
        return files

    def holders(self, blobs: Blobs) -> dict[str, str]:
        """The blob that has each shared file's text: its own, or that which it links to."""
        holders = {}
        for path in filter(is_shared, blobs):
            holders[path] = path
            if blobs[path].is_link:
                target = self.git.read(blobs[path]).decode(errors="replace")
                holders[path] = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            if holders[path] not in blobs or blobs[holders[path]].is_link:
                cause = f"{path} is a link to no file that the knowledge base has committed."
                raise Refusal("link", f"{cause} Put the file itself there, and commit that.")
        return holders

    def with_files(self, blobs: Blobs, files: Files) -> Blobs:
        """Blobs whose shared files are replaced. One with the same text keeps its bytes."""
        holders = self.holders(blobs)
        result = {
            path: blob for path, blob in blobs.items() if path in files or path not in holders
        }
        for path, text in files.items():
            at = holders.get(path, path)
            if at not in blobs or self._text(blobs[at], path) != text:
                result[at] = self.git.store(text.encode())
        return result

    def to_build_on(self, commit: str | None) -> Blobs:
        """A commit's files. If it has no knowledge base yet, the skill's other files join them."""
        blobs = self.blobs(commit)
        if "SKILL.md" in blobs:
            return blobs
        for path in facts.project_files(self.kb):
            if (self.kb / path).is_file() and not is_shared(path):
                blobs.setdefault(path, self.git.store_file(self.prefix + path))
        return blobs

    def commit(self, parents: Iterable[str | None], blobs: Blobs, message: str) -> str:
        """A commit like its first parent, with the folder replaced. HEAD and the index stay."""
        known = [parent for parent in parents if parent]
        old = self.blobs(known[0] if known else None)
        if len(known) == 1 and old == blobs and SYNCED not in message:
            return known[0]
        changes = {self.prefix + path: blobs.get(path) for path in differing(old, blobs)}
        return self.git.commit(known, changes, message)

    def _text(self, blob: Blob, path: str) -> str:
        return decode(self.git.read(blob), path)


def differing(old: Blobs, new: Blobs) -> list[str]:
    """The paths that were added, changed or deleted."""
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
