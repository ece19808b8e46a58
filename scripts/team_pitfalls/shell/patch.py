"""The patches of `apply_patch`, which Codex runs as a tool and from the shell."""


def patched(patch: str) -> list[tuple[str, str]]:
    """Each file that a patch changes, with the lines added to it."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        verb, _, path = line.strip().partition(": ")
        if verb in ("*** Add File", "*** Update File", "*** Delete File", "*** Move to"):
            files.append((path.strip(), []))
        elif files and line.startswith("+"):
            files[-1][1].append(line[1:])
    return [(path, "\n".join(added)) for path, added in files]
