"""The one way to say no."""


class Refusal(Exception):
    """Nothing was changed. The message gives the cause and the way out."""

    def __init__(self, code: str, message: str, path: str = "", line: int = 1) -> None:
        super().__init__(f"{path}:{line}: {message}" if path else message)
        self.code, self.message, self.path, self.line = code, message, path, line
