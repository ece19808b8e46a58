"""What common programs plainly do: the files they write or delete, and the text they print."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from team_pitfalls.shell.command import UNKNOWN, Words
from team_pitfalls.shell.patch import patched
from team_pitfalls.shell.pattern import split_options

_LOOKS = "cat", "cd", "date", "echo", "grep", "head", "ls", "pitfalls", "printf", "tail", "true"
_GIT_LOOKS = {"add", "commit", "diff", "fetch", "log", "push", "show", "status", "tag"}


class Write(NamedTuple):
    """A file that a line writes or deletes, as the line spells it."""

    path: str
    text: str | None = None
    whole_folder: bool = False  # if it is a folder, all that is in it
    source: str | None = None  # if it is a folder, the file of this name in it


def writes(words: Words, stdin: str | None) -> Iterator[Write]:
    """The files that a command names as its targets."""
    if words[:2] in (("git", "rm"), ("git", "mv")):
        words = words[1:]
    match words[0]:
        case "tee":
            yield from (Write(path, stdin) for path in _operands(words))
        case "touch" | "truncate" | "unlink":
            yield from map(Write, _operands(words, "-d -r -s -t"))
        case "rm":
            yield from (Write(path, whole_folder=True) for path in _operands(words))
        case "dd":
            yield from (Write(word[3:]) for word in words if word.startswith("of="))
        case "sed" | "perl":
            yield from _in_place(words)
        case "cp" | "mv" | "ln":
            yield from _copies(words)
        case "apply_patch":
            yield from (Write(*file) for file in patched(stdin or words[-1]))


def output(words: Words, stdin: str | None) -> str | None:
    """What a command prints, where that is plain."""
    match words:
        case ("echo", *args):
            flags = args.pop(0) if args and re.fullmatch(r"-[neE]+", args[0]) else ""
            text = " ".join(args) + "\n"
            return text.replace("\\n", "\n") if "e" in flags else text
        case ("printf", form, *args):
            form = form.replace("\\n", "\n")
            if form.count("%s") == 1:
                return "".join(form.replace("%s", arg) for arg in args)
            return re.sub("%s", lambda _: args.pop(0) if args else "", form)
        case ("cat",) | ("cat", "-") | ("tee", *_):
            return stdin
    return None


def leaves_files(words: Words) -> bool:
    """Whether a command is known to change no file, except by a redirection."""
    if words[0] == "git":
        return bool(_GIT_LOOKS.intersection(words[1:4])) and "stash" not in words
    return words[0] in _LOOKS


def commit_message(words: Words, stdin: str | None) -> str | None:
    """The message of a `git commit`, where all of it is known."""
    if words[0] != "git":
        return None
    options, operands = split_options(words)
    parts = [value for name, value in options if name in ("-m", "--message")]
    # The grammar drops a lone `-` in front of a here-document.
    if stdin and any(name in ("-F", "--file") and value in ("-", "") for name, value in options):
        parts = [stdin]
    message = "\n\n".join(parts)
    return message if "commit" in operands[:3] and parts and UNKNOWN not in message else None


def _operands(words: Words, valued: str = "") -> list[str]:
    kept = [
        w for before, w in zip(("", *words), words, strict=False) if before not in valued.split()
    ]
    return split_options(tuple(kept))[1]


def _in_place(words: Words) -> Iterator[Write]:
    if not any(re.match(r"--in-place|-[nErsuzplaw0]*i", word) for word in words[1:]):
        return
    scripts = [word for word in words[1:] if re.fullmatch(r"-\w*e|-f|--expression|--file", word)]
    given = scripts or any(word.startswith(("--expression=", "--file=")) for word in words)
    # BSD sed takes an empty backup suffix as a word of its own.
    operands = list(filter(None, _operands(words, " ".join(scripts))))
    yield from map(Write, operands if given else operands[1:])


def _copies(words: Words) -> Iterator[Write]:
    folders = [v for name, v in split_options(words)[0] if name in ("-t", "--target-directory")]
    sources = _operands(words, "-t --target-directory -S")
    if len(sources) < (1 if any(folders) else 2):
        return
    target = folders[-1] + "/" if any(folders) else sources.pop()
    for source in sources:
        yield Write(target, source=source)
        if words[0] == "mv":
            yield Write(source, whole_folder=True)
