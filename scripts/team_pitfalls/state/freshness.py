"""The one way in which a cache tells that it is stale.

Each cached result is stored with a cache key, which is made from the result's input and from our
own code. The result is used only while the same key comes out again, so an edit to the input or an
upgrade of the tool makes it stale.
"""

import os
from functools import cache
from zlib import crc32

from team_pitfalls.base.disk import PACKAGE, stamp

# The code that decides what a cache holds. Every hook looks at these files, so the list is short.
_CODE_FOLDERS = (
    "base",
    "checks",
    "checks/kinds",
    "knowledge/handoff",
    "knowledge/layers",
    "knowledge/markdown",
    "lessons",
)


def make_cache_key(source: bytes) -> str:
    """Make the key for a result that is computed from `source`. The key does not reveal it."""
    return f"{compute_code_version()}-{len(source)}-{crc32(source):08x}"


def make_cache_key_for_files(paths: list[str]) -> str:
    """Make the key from the sizes and times of files and folders, without opening them."""
    stamps = "\n".join(map(stamp, paths))
    return make_cache_key(stamps.encode())


@cache
def compute_code_version() -> str:
    """Return a string that changes whenever a module that parses or stores something does."""
    stamps = []
    for folder in _CODE_FOLDERS:
        for name in sorted(os.listdir(f"{PACKAGE}/{folder}")):
            if name.endswith(".py"):
                stamps.append(stamp(f"{PACKAGE}/{folder}/{name}"))
    return format(crc32(" ".join(stamps).encode()), "08x")
