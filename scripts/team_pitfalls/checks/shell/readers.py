"""Which files a command reads, as far as its arguments show it."""

from collections.abc import Iterator

from team_pitfalls.checks.shell.arguments import Arguments

# These print the contents of the files that are their operands.
_VIEWERS = (
    "base64 bat batcat cat cut diff head hexdump less more nl od sort strings tac tail uniq xxd"
)
# The first operand of these is a pattern or a script, unless an option gives that.
_FILTERS = "ag awk egrep fgrep gawk grep jq rg sed yq"
_SOURCE_BUILTINS = "source", "."
# With these options, a filter prints file names, counts or nothing, and not the contents.
_NO_CONTENT_OPTIONS = (
    "-l -L -c -q --files-with-matches --files-without-match --count --quiet --files"
)


def list_reads(arguments: Arguments) -> Iterator[str]:
    """Yield the files that a command names and then prints or sources."""
    name = arguments.name
    if name in _VIEWERS.split():
        yield from arguments.own
    elif name in _SOURCE_BUILTINS:
        yield from arguments.own[:1]
    elif name in _FILTERS.split():
        is_silent = arguments.has("-i --in-place" if name == "sed" else _NO_CONTENT_OPTIONS)
        if not is_silent or name in ("jq", "yq"):
            has_script = name not in ("jq", "yq") and arguments.has("-e --regexp --expression -f")
            files = arguments.own if has_script else arguments.own[1:]
            yield from files
    elif name == "git show" or (name == "git" and arguments.own[:1] == ["show"]):
        yield from (word.partition(":")[2] for word in arguments.own if ":" in word)


def is_reader(program: str) -> bool:
    """Whether a program's job is to print or search files."""
    return program in _VIEWERS.split() or program in _FILTERS.split()


def list_reader_words() -> list[str]:
    """List words for the gate. A line with none of them can read only by `<` or `.`."""
    return [*_VIEWERS.split(), *_FILTERS.split(), "source", "show"]
