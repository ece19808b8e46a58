"""Which files a command plainly reads."""

from collections.abc import Iterator

from team_pitfalls.shell.arguments import Arguments

# These show their operands, with the options that take a value.
_SHOWS = (
    "base64 bat batcat cat cut diff head hexdump less more nl od sort strings tac tail uniq xxd"
)
# The first operand of these is a pattern or a script, unless an option gives that.
_FILTERS = "ag awk egrep fgrep gawk grep jq rg sed yq"
_SOURCES = "source", "."
_ONLY_NAMES = "-l -L -c -q --files-with-matches --files-without-match --count --quiet --files"


def reads_of(arguments: Arguments) -> Iterator[str]:
    """The files that a command names, and puts out."""
    name = arguments.name
    if name in _SHOWS.split():
        yield from arguments.own
    elif name in _SOURCES:
        yield from arguments.own[:1]
    elif name in _FILTERS.split():
        is_silent = arguments.has("-i --in-place" if name == "sed" else _ONLY_NAMES)
        if not is_silent or name in ("jq", "yq"):
            has_script = name not in ("jq", "yq") and arguments.has("-e --regexp --expression -f")
            yield from arguments.own if has_script else arguments.own[1:]
    elif name == "git show" or (name == "git" and arguments.own[:1] == ["show"]):
        yield from (word.partition(":")[2] for word in arguments.own if ":" in word)


def reader_words() -> list[str]:
    """Words of which a line must have one, if it reads other than by `<` or `.`."""
    return [*_SHOWS.split(), *_FILTERS.split(), "source", "show"]
