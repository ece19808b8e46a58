"""The Git repository around a knowledge base, seen only through the knowledge base's folder."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode
from team_pitfalls.git import facts
from team_pitfalls.knowledge.layers.scope import find_project_at
from team_pitfalls.team import snapshot
from team_pitfalls.team.remote import Remote
from team_pitfalls.team.repository import Blob, Repository
from team_pitfalls.team.snapshot import Files, is_shared

Blobs = dict[str, Blob]  # by path from the knowledge base

# This commit trailer names the upstream commit whose lessons a commit has.
SYNCED_TRAILER = "Pitfalls-Synced"


class Clone:
    """The Git clone that holds a knowledge base.

    `prefix` is the knowledge base's folder, which is empty when it is the whole repository.
    """

    def __init__(self, kb: Path) -> None:
        root = find_project_at(kb)
        if root is None:
            raise Refusal("no-repo", f"{kb} is in no Git repository. Run `git init` there.")
        self.kb = kb
        self.git = Repository(root)
        self.prefix = "" if kb == root else f"{kb.relative_to(root).as_posix()}/"
        self.remote = Remote(self.git)

    def read_git_config(self, name: str) -> str | None:
        """A value in Git's config."""
        return facts.read_git_config(self.git.root, name)

    def base(self, upstream: str | None, head: str = "HEAD") -> str | None:
        """The latest upstream commit whose lessons this clone has taken in."""
        if not upstream or not self.git.resolve_commit(head):
            return None
        base = self.git.ask("merge-base", head, upstream)
        trailers = "--no-show-signature", f"--format=%(trailers:key={SYNCED_TRAILER},valueonly)"
        # A sync that could not merge upstream's commit names it in a trailer instead.
        for synced in self.git.run("log", *trailers, f"{upstream}..{head}").split():
            if not self.git.contains(upstream, synced):
                continue
            if not base or self.git.contains(synced, base):
                return synced
        return base

    def require_ready(self) -> None:
        """Refuse a clone that is in no state to share."""
        if verb := self.git.find_command_in_progress():
            hint = f"Finish it, or run `git {verb} --abort`, then try again."
            raise Refusal("git-state", f"A {verb} is in progress in {self.kb}. {hint}")
        if not self.remote.branch:
            raise Refusal("git-state", f"HEAD is detached in {self.kb}. Run: git switch BRANCH")
        if not self.remote.name:
            raise Refusal("no-remote", f"{self.kb} has no remote. Run: git remote add origin URL")
        if (self.kb / REFERENCES).is_symlink():
            cause = f"{REFERENCES} is a link, and Git shares no file behind one."
            raise Refusal("link", f"{cause} Make it a folder.")

    def list_blobs(self, commit: str | None) -> Blobs:
        """Every file in the knowledge base's folder at a commit."""
        tree = self.git.tree(commit, self.prefix) if commit else {}
        return {path.removeprefix(self.prefix): blob for path, blob in tree.items()}

    def files(self, commit: str | None) -> Files:
        """The shared files at a commit."""
        blobs = self.list_blobs(commit)
        holders = self.resolve_links(blobs)
        return {path: self._read_text(blobs[holder], path) for path, holder in holders.items()}

    def read_working_files(self) -> Files:
        """The shared files on disk. Those that a sparse checkout omits are read from the index."""
        files = snapshot.on_disk(self.kb)
        for path in filter(is_shared, facts.left_out(self.kb)):
            sha = self.git.run("rev-parse", f":0:{self.prefix}{path}")
            files[path] = self._read_text(Blob("", sha), path)
        return files

    def resolve_links(self, blobs: Blobs) -> dict[str, str]:
        """Map each shared file to the path that holds its text: itself, or its link's target."""
        holders = {}
        for path in filter(is_shared, blobs):
            holder = path
            if blobs[path].is_link:
                target = self.git.read(blobs[path]).decode(errors="replace")
                holder = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            if holder not in blobs or blobs[holder].is_link:
                cause = f"{path} is a link to no file that the knowledge base has committed."
                raise Refusal("link", f"{cause} Put the file itself there, and commit that.")
            holders[path] = holder
        return holders

    def with_files(self, blobs: Blobs, files: Files) -> Blobs:
        """Replace the shared files among `blobs`. A file whose text is the same keeps its blob."""
        holders = self.resolve_links(blobs)
        result = {
            path: blob for path, blob in blobs.items() if path in files or path not in holders
        }
        for path, text in files.items():
            holder = holders.get(path, path)
            if holder not in blobs or self._read_text(blobs[holder], path) != text:
                result[holder] = self.git.store(text.encode())
        return result

    def read_starting_blobs(self, commit: str | None) -> Blobs:
        """The blobs that a child of `commit` starts from.

        If the commit has no knowledge base yet, the skill's other files are added from the disk.
        """
        blobs = self.list_blobs(commit)
        if "SKILL.md" in blobs:
            return blobs
        for path in facts.list_project_files(self.kb):
            if (self.kb / path).is_file() and not is_shared(path):
                blobs.setdefault(path, self.git.store_file(self.prefix + path))
        return blobs

    def commit(self, parents: Iterable[str | None], blobs: Blobs, message: str) -> str:
        """A commit like its first parent, with the folder replaced. HEAD and the index stay."""
        parent_commits = [parent for parent in parents if parent]
        old_blobs = self.list_blobs(parent_commits[0] if parent_commits else None)
        if len(parent_commits) == 1 and old_blobs == blobs and SYNCED_TRAILER not in message:
            return parent_commits[0]
        changes = {
            self.prefix + path: blobs.get(path) for path in list_changed_paths(old_blobs, blobs)
        }
        return self.git.commit(parent_commits, changes, message)

    def _read_text(self, blob: Blob, path: str) -> str:
        return decode(self.git.read(blob), path)


def list_changed_paths(old: Blobs, new: Blobs) -> list[str]:
    """The paths that were added, changed or deleted."""
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
