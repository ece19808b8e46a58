"""The patches of `apply_patch`, which Codex runs as a tool and from the shell."""

import posixpath

from team_pitfalls.base.edit import Edit, Replacement


def parse_patch(patch: str) -> list[tuple[str, Edit]]:
    """Return each file that a patch changes, with the edit that it makes."""
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.split("\n"):
        verb, _, path = line.strip().partition(": ")
        if verb in ("*** Add File", "*** Update File", "*** Delete File", "*** Move to"):
            sections.append((verb, path.strip(), []))
        elif sections and not line.startswith("***"):
            sections[-1][2].append(line)

    edits: list[tuple[str, Edit]] = []
    for verb, path, lines in sections:
        if verb == "*** Add File":
            edits.append((path, Edit(content=_extract_side(lines, "+"))))
        elif verb == "*** Delete File":
            edits.append((path, Edit(deletes=True)))
        elif verb == "*** Move to" and edits:  # it follows the line that names the old file
            old_path, _ = edits.pop()
            source = posixpath.relpath(old_path, posixpath.dirname(path) or ".")
            edits.append((path, Edit(replacements=_parse_hunks(lines), moved_from=source)))
            edits.append((old_path, Edit(deletes=True)))
        else:
            edits.append((path, Edit(replacements=_parse_hunks(lines))))
    return edits


def _parse_hunks(lines: list[str]) -> list[Replacement]:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append(line)
    replacements = []
    for hunk in hunks:
        if any(hunk):
            replacements.append(Replacement(_extract_side(hunk, "-"), _extract_side(hunk, "+")))
    return replacements


def _extract_side(lines: list[str], sign: str) -> str:
    """Return the text before a change (sign "-") or after it (sign "+")."""
    return "".join(f"{line[1:]}\n" for line in lines if line.startswith((sign, " ")))
