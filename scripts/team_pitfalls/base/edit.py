"""What a tool does to a file's text. The gate loads this, so it imports nothing."""


class Replacement:
    """`old` becomes `new`: where it first stands, or everywhere."""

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
        self.old = old  # what it works on, if that is not the file's text: a notebook's cell
        self.deletes = deletes  # the whole file
        self.moved_from = moved_from  # the file whose text it works on, from this one's folder

    def applied_to(self, text: str) -> str:
        """The text afterwards."""
        if self.content is not None or self.deletes:
            return self.content or ""
        for each in self.replacements:
            if each.old and each.old in text:
                text = text.replace(each.old, each.new, -1 if each.everywhere else 1)
            else:  # a client may find the place by a looser match
                text = _ended(text) + _only_new(each.old, each.new)
        return _ended(text) + self.appended if self.appended else text


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def _only_new(old: str, new: str) -> str:
    lines = new.removesuffix("\n").split("\n")
    for line in old.split("\n"):
        if line in lines:
            lines.remove(line)
    return "".join(f"{line}\n" for line in lines)
