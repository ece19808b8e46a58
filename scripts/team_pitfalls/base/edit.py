"""An agent's edit to the text of a file. Every hook loads this, so it imports nothing."""


class Replacement:
    """`old` becomes `new`: at its first occurrence, or everywhere."""

    def __init__(self, old: str, new: str, everywhere: bool = False) -> None:
        self.old = old
        self.new = new
        self.everywhere = everywhere


class Edit:
    """New `content`, or `replacements` in the old, or text that is `appended` to it."""

    def __init__(
        self,
        content: str | None = None,
        replacements: list[Replacement] | None = None,
        appended: str = "",
        old: str | None = None,
        deletes: bool = False,
        moved_from: str | None = None,
    ) -> None:
        self.content = content
        self.replacements = replacements or []
        self.appended = appended
        # The text to edit, where that is not the whole file: for example, a notebook's cell.
        self.old = old
        # Whether the whole file is deleted.
        self.deletes = deletes
        # For a move, the file whose text is edited, relative to the folder of the target.
        self.moved_from = moved_from

    def apply_to(self, text: str) -> str:
        """Return the text as it is after the edit."""
        if self.content is not None or self.deletes:
            return self.content or ""
        for replacement in self.replacements:
            if replacement.old and replacement.old in text:
                count = -1 if replacement.everywhere else 1
                text = text.replace(replacement.old, replacement.new, count)
            else:
                # The client may still find the place by a looser match, so the lines that it
                # would add are put at the end.
                text = _ensure_final_newline(text) + _find_added_lines(
                    replacement.old, replacement.new
                )
        if self.appended:
            return _ensure_final_newline(text) + self.appended
        return text


def _ensure_final_newline(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def _find_added_lines(old: str, new: str) -> str:
    lines = new.removesuffix("\n").split("\n")
    for line in old.split("\n"):
        if line in lines:
            lines.remove(line)
    return "".join(f"{line}\n" for line in lines)
