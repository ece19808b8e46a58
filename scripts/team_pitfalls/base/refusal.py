"""The one way to say no."""

NO_SPACE = "The disk is full: free some space, and try again."


class Refusal(Exception):
    """Nothing was changed. The message gives the cause and the way out."""

    def __init__(self, code: str, message: str, path: str = "", line: int = 1) -> None:
        super().__init__(f"{path}:{line}: {message}" if path else message)
        self.code = code
        self.message = message
        self.path = path
        self.line = line

    def at(self, path: str, line: int) -> "Refusal":
        """The same refusal, with the place that caused it."""
        return Refusal(self.code, self.message, path, line)
