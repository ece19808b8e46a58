"""The exception for every error that is reported to the user."""

NO_SPACE = "The disk is full: free some space, and try again."
_MAX_LISTED = 100


class Refusal(Exception):
    """A command was refused, and changed nothing. The message gives the cause and the remedy."""

    def __init__(self, code: str, message: str, path: str = "", line: int = 1) -> None:
        super().__init__(f"{path}:{line}: {message}" if path else message)
        self.code = code
        self.message = message
        self.path = path
        self.line = line

    @staticmethod
    def combine_refusals(refusals: "list[Refusal]") -> "Refusal":
        """Combine the refusals for a file's lines, in line order, under the first one's code."""
        first, *others = sorted(refusals, key=lambda refusal: refusal.line)
        if not others:
            return first
        lines = [first.message, *map(str, others[:_MAX_LISTED])]
        lines.append(f"{len(refusals)} lines are refused, and nothing was written.")
        return Refusal(first.code, "\n".join(lines), first.path, first.line)

    def with_location(self, path: str, line: int) -> "Refusal":
        """Return a copy of the refusal that names the file and line that caused it."""
        return Refusal(self.code, self.message, path, line)
