"""Finding code by its syntax, with ast-grep, which is loaded only when a file is parsed."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

# The endings of each language's files. ast-grep ends the process on a name that it does not know.
LANGUAGES = {
    "bash": ".sh .bash",
    "c": ".c .h",
    "cpp": ".cpp .cc .cxx .hpp .hh .hxx .h",
    "csharp": ".cs",
    "css": ".css",
    "elixir": ".ex .exs",
    "go": ".go",
    "haskell": ".hs",
    "html": ".html .htm",
    "java": ".java",
    "javascript": ".js .jsx .mjs .cjs",
    "json": ".json",
    "kotlin": ".kt .kts",
    "lua": ".lua",
    "php": ".php",
    "python": ".py .pyi",
    "ruby": ".rb",
    "rust": ".rs",
    "scala": ".scala",
    "swift": ".swift",
    "tsx": ".tsx",
    "typescript": ".ts .mts .cts .tsx",
    "yaml": ".yml .yaml",
}
_ALSO_CALLED = {
    "c#": "csharp",
    "c++": "cpp",
    "golang": "go",
    "js": "javascript",
    "py": "python",
    "rs": "rust",
    "sh": "bash",
    "ts": "typescript",
    "yml": "yaml",
}
# Alone, `f(x)` reads as a declaration in these, and would match no call.
_AROUND_A_CALL = {"go": "func f() {{ {} }}", "c": "void f() {{ {}; }}", "cpp": "void f() {{ {}; }}"}
_TYPE_ARGUMENTS = {"typescript": "<$$$>", "tsx": "<$$$>", "rust": "::<$$$>"}
_ABOVE = "comment|attribute_item|decorator"  # the kinds of node that belong to the code below
NO_PARSER = "code checks are off on this machine, which lacks the library ast-grep-py"
_BY_KIND = "kind:"


class Match(NamedTuple):
    """Some code. Its lines count from 1, and its span is in characters."""

    node: Any
    lines: range
    span: tuple[int, int]

    @property
    def text(self) -> str:
        return str(self.node.text())


class Source:
    """A parsed file."""

    def __init__(self, text: str, grammar: str, language: str) -> None:
        try:
            from ast_grep_py import SgRoot
        except ModuleNotFoundError:
            raise ValueError(NO_PARSER) from None
        self._root = SgRoot(text.encode(errors="replace").decode(), grammar).root()
        self._grammar = grammar
        self._siblings = set(endings_of(language).values()) - {grammar}
        self._matches: dict[str, list[Match]] = {}

    def matches(self, pattern: str) -> list[Match]:
        """Where a pattern matches. Raises ValueError if it is none."""
        if pattern not in self._matches:
            self._matches[pattern] = list(map(_match, self._nodes(pattern)))
        return self._matches[pattern]

    def is_inside(self, match: Match, pattern: str) -> bool:
        """Whether other code that matches a pattern holds some code."""
        start, end = match.span
        around = (other.span for other in self.matches(pattern) if other.span != match.span)
        return any(first <= start and end <= last for first, last in around)

    def with_comment(self, match: Match) -> str:
        """Some code, after the comments that stand just above its first line, or its attributes."""
        texts = [match.text]
        first = match.lines[0]
        for node in [] if "comment" in match.node.kind() else [match.node, *match.node.ancestors()]:
            above = node.prev()
            while (
                above and re.search(_ABOVE, above.kind()) and _match(above).lines[-1] == first - 1
            ):
                texts.insert(0, above.text().rstrip("\n"))
                first = _match(above).lines[0]
                above = above.prev()
            if len(texts) > 1 or _match(node).lines[0] < first:
                break
        return "\n".join(texts)

    def _nodes(self, pattern: str) -> list[Any]:
        try:
            nodes = list(self._root.find_all(**_rule(pattern, self._grammar)))
            for generic in _with_type_arguments(pattern, self._grammar):
                nodes += self._root.find_all(pattern=generic)
            return nodes
        except RuntimeError as error:
            # `kind:jsx_element` is TypeScript, though only a .tsx file can have one.
            if any(_is_valid(pattern, grammar) for grammar in self._siblings):
                return []
            causes = re.findall(r"(?m)^ +\d: (.*)", str(error).partition("Stack backtrace")[0])
            cause = causes[-1].partition(" Please")[0] if causes else "it cannot be read"
            raise ValueError(f"{pattern!r} is no pattern of {self._grammar}: {cause}") from None


@lru_cache(maxsize=8)
def parsed(text: str, grammar: str, language: str) -> Source:
    """A file, which is parsed once however many checks look at it."""
    return Source(text, grammar, language)


def endings_of(language: str | None) -> dict[str, str]:
    """The grammar for each ending of a language's files; none for a name that we do not know."""
    name = _ALSO_CALLED.get(language or "", language or "")
    endings = LANGUAGES.get(name, "").split()
    return {ending: "tsx" if ending == ".tsx" else name for ending in endings}


def grammar_for(path: str, language: str | None) -> str:
    """How to parse a file, if it is in a language."""
    return endings_of(language).get("." + path.rpartition(".")[2], "")


def has_words_of(pattern: str, text: str) -> bool:
    """Whether a text has each name that a pattern spells out, without which it cannot match."""
    is_plain = not pattern.startswith(_BY_KIND) and not re.search(r"#|//|/\*", pattern)
    return not is_plain or all(
        word in text for word in re.findall(r"(?<![\w$])[A-Za-z_]\w+", pattern)
    )


def _rule(pattern: str, grammar: str) -> dict[str, Any]:
    if pattern.startswith(_BY_KIND):
        return {"kind": pattern.removeprefix(_BY_KIND).strip()}
    if grammar in _AROUND_A_CALL and re.fullmatch(r"[\w$.:]+\(.*\)", pattern):
        context = _AROUND_A_CALL[grammar].format(pattern)
        return {"pattern": {"context": context, "selector": "call_expression"}}
    return {"pattern": pattern}


def _with_type_arguments(pattern: str, grammar: str) -> list[str]:
    """The pattern for `f<T>(a)`, where one for `f(a)` would miss that."""
    call = re.fullmatch(r"((?:new )?[\w$.:]+)(\(.*\))", pattern)
    if not call or grammar not in _TYPE_ARGUMENTS:
        return []
    return [call[1] + _TYPE_ARGUMENTS[grammar] + call[2]]


def _is_valid(pattern: str, grammar: str) -> bool:
    from ast_grep_py import SgRoot

    try:
        SgRoot("", grammar).root().find(**_rule(pattern, grammar))
    except RuntimeError:
        return False
    return True


def _match(node: Any) -> Match:
    span = node.range()
    start, end = span.start, span.end
    # Some nodes end with their last line's newline.
    last = end.line if end.column == 0 and end.line > start.line else end.line + 1
    return Match(node, range(start.line + 1, last + 1), (start.index, end.index))
