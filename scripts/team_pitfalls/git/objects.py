"""Reading what Git has stored, through one long-lived process for each repository."""

import atexit
import subprocess
from functools import cache

from team_pitfalls.git.run import Folder, GitFailed, start_git

_CHUNK_BYTES = 1_000_000


def read_blob(root: Folder, sha: str, limit: int) -> bytes | None:
    """The bytes of a blob, or None if it has more than `limit`."""
    process = _start_reader(root)
    assert process.stdin and process.stdout
    process.stdin.write(f"{sha}\n".encode())
    process.stdin.flush()
    header = process.stdout.readline().split()
    if header[1:2] != [b"blob"]:
        raise GitFailed("cat-file", f"{sha} is missing; run `git fetch`, or `git fsck`")

    size = int(header[2])  # A line end follows the blob's bytes.
    if size <= limit:
        return process.stdout.read(size + 1)[:-1]
    # The blob must still be drained from the pipe, since the next one comes after it.
    for start in range(0, size + 1, _CHUNK_BYTES):
        process.stdout.read(min(_CHUNK_BYTES, size + 1 - start))
    return None


@cache
def _start_reader(root: Folder) -> "subprocess.Popen[bytes]":
    process = start_git(root, "cat-file", "--batch")
    atexit.register(process.communicate)
    return process
