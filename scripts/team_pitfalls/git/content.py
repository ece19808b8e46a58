"""One version of a file: on disk, in Git, or as a tool is about to write it."""

import codecs
import os
import re
from collections.abc import Callable
from functools import cached_property

from team_pitfalls.base.disk import stamp_git_path

MAX_BYTES = 100_000_000
_UTF16_BOMS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_LFS_POINTER = (
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:(?P<sha>\w{64})\nsize (?P<size>\d+)"
)
BLOB = "blob "  # starts the id of a version that Git has stored


class Content:
    """One version of a file, read only when a check asks. Versions with the same `id` are equal.

    `read` returns None for a version that is too large, or was not kept. `is_guess` marks a
    placeholder for content that cannot be known without running a shell line.
    """

    def __init__(
        self, id: str, read: Callable[[], bytes | None], is_guess: bool = False, file: str = ""
    ) -> None:
        self.id = id
        self.file = file  # Where it lies on disk, if it does.
        self.is_guess = is_guess
        self._read = read

    @classmethod
    def from_text(cls, text: str, is_guess: bool = False) -> "Content":
        data = text.replace("\0", "").encode(errors="replace")
        return cls("", lambda: data, is_guess)

    @classmethod
    def from_file(cls, file: str, id: str = "") -> "Content":
        return cls(id, lambda: read_file(file), file=file)

    @classmethod
    def from_blob(cls, mode: str, sha: str, read: Callable[[], bytes | None]) -> "Content":
        return cls(f"{BLOB}{mode} {sha}", read)

    @property
    def is_blob(self) -> bool:
        return self.id.startswith(BLOB)

    @property
    def is_link(self) -> bool:
        return self.id.startswith(f"{BLOB}120000 ")

    @cached_property
    def data(self) -> bytes | None:
        """Its bytes. Git may change the line ends at a checkout, so they are all made LF."""
        data = self._read()
        if data is None or data.startswith(_UTF16_BOMS):
            return data
        return data.replace(b"\r\n", b"\n")

    @cached_property
    def text(self) -> str:
        """Its text. A binary file has none."""
        data = self.data or b""
        if data.startswith(_UTF16_BOMS):  # as Windows PowerShell saves a file
            return data.decode("utf-16", errors="replace").replace("\r\n", "\n")
        return "" if b"\0" in data else data.decode("utf-8-sig", errors="replace")

    @cached_property
    def lfs_pointer(self) -> re.Match[bytes] | None:
        """The `sha` and `size` of the real content, if this is what Git LFS stores in its place."""
        return re.match(_LFS_POINTER, self.data or b"")

    def points_to(self, other: "Content") -> bool:
        """Whether this is the LFS pointer of a file on disk, which may be very large."""
        if not os.path.isfile(other.file) or not self.lfs_pointer:
            return False
        if os.path.getsize(other.file) != int(self.lfs_pointer["size"]):
            return False
        import hashlib  # Few projects use LFS.

        with open(other.file, "rb") as file:
            sha = hashlib.file_digest(file, "sha256").hexdigest()
        return sha == self.lfs_pointer["sha"].decode()

    def as_guess(self) -> "Content":
        return Content("", self._read, is_guess=True)


def on_disk(root: os.PathLike[str], path: str) -> Content | None:
    """A project's file as it is now, or None if it is missing. The file's stamp is its id."""
    file = f"{root}/{path}"
    stamp = stamp_git_path(file)
    return Content.from_file(file, stamp) if stamp else None


def are_same(first: Content | None, second: Content | None) -> bool:
    """Whether two versions surely are the same. None is a file that does not exist."""
    if first is None or second is None:
        return first is second
    if first.is_guess or second.is_guess:
        return False
    if first.id and first.id == second.id:
        return True
    if first.is_blob and second.is_blob:
        return False
    # We run none of Git's filters, so Git lists an LFS file whenever its time has changed.
    if first.points_to(second) or second.points_to(first):
        return True
    return first.data is not None and first.data == second.data


def read_file(file: str) -> bytes | None:
    """A file's bytes as Git would store them: for a link, its target."""
    if os.path.islink(file):
        return os.fsencode(os.readlink(file))
    if not os.path.isfile(file):
        return b"" if os.path.exists(file) else None  # a folder or a device counts as empty
    if os.path.getsize(file) > MAX_BYTES:
        return None
    with open(file, "rb") as stream:
        return stream.read()
