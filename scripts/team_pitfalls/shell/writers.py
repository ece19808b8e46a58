"""What common programs plainly do to files."""

from collections.abc import Callable, Iterator

from team_pitfalls.base.edit import Edit
from team_pitfalls.shell.arguments import Arguments
from team_pitfalls.shell.command import UNKNOWN, Write
from team_pitfalls.shell.patch import edits_in

# These change files that their words do not name.
_GIT_REWRITES = "am apply checkout cherry-pick clean merge pull rebase restore revert stash switch"
_FORMATTERS = "black", "isort", "patch", "rustfmt"
_LOOKS = (
    "[ cat cd cut date echo exit export grep head jq ls pitfalls printf pwd rg set sleep sort "
    "tail tee test tr true uniq wc :"
)
_GIT_LOOKS = "add branch commit diff fetch log push rev-parse show status tag"
_FIND_TESTS_WE_FOLLOW = "-type", "-delete", "-depth", "-print", "-mindepth", "-exec"


def writes_of(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    """The files that a command names as its targets."""
    writer = WRITERS.get(arguments.name)
    if writer and not arguments.previews:
        yield from (write for write in writer(arguments, stdin) if write.path)


def writer_words() -> list[str]:
    """Words of which a line must have one, if it writes other than by a redirection."""
    return sorted({name.split()[-1] for name in WRITERS} - {"find"} | {"delete"})


def rewrites_files(arguments: Arguments) -> bool:
    """Whether a command is one to change files that it does not name: a pull, or a formatter."""
    program, _, verb = arguments.name.partition(" ")
    if arguments.previews or arguments.has("--check --diff"):
        return False
    if program != "git":
        is_formatter = program in _FORMATTERS or {"fmt", "format"} & set(arguments.own[:2])
        return bool(is_formatter) or arguments.has("--fix --write")
    if verb in ("checkout", "switch") and arguments.has("-b -B -c --create"):
        return bool(arguments.own)  # a new branch changes nothing, unless it starts elsewhere
    if verb == "stash":
        return arguments.own[:1] not in (["list"], ["show"], ["drop"])
    return verb in _GIT_REWRITES.split() or (verb == "reset" and arguments.has("--hard --merge"))


def leaves_files(arguments: Arguments) -> bool:
    """Whether a command is known to change no file but those that it names."""
    program, _, verb = arguments.name.partition(" ")
    return verb in _GIT_LOOKS.split() if program == "git" else program in _LOOKS.split()


def found_by(find: Arguments) -> list[str]:
    """Paths that stand for what `find` finds: in each folder that it starts at, such a name."""
    starts = [word for word in find.own if word not in ("!", "(", ")")] or ["."]
    names = find.values("-name -iname")
    if "!" in find.own or find.has("-not -prune"):
        names = []
    elif all(name in _FIND_TESTS_WE_FOLLOW for name, _ in find.options):
        return starts
    return [f"{start}/{name}" for start in starts[:20] for name in names[:20] or [UNKNOWN]]


def _tee(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    text = UNKNOWN if stdin is None else stdin
    edit = Edit(appended=text) if arguments.has("-a --append") else Edit(content=text)
    for path in arguments.own:
        yield Write(path, edit)


def _touches(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    return map(Write, arguments.own)


def _whole_folders(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    for path in arguments.own:
        yield Write(path, whole_folder=True)


def _dd(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    for operand in arguments.own:
        if operand.startswith("of="):
            yield Write(operand.removeprefix("of="))


def _in_place(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    is_sed = arguments.name == "sed"
    if not arguments.has("-i -I --in-place" if is_sed else "-i"):
        return
    # The BSDs' sed takes a backup suffix, most often an empty one, as a word of its own.
    files = [word for word in (*arguments.own, *arguments.rest) if word not in ("", ".bak")]
    has_script = arguments.has("-e --expression -f --file" if is_sed else "-e -E")
    yield from map(Write, files if has_script else files[1:])


def _copies(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    sources = list(arguments.own)
    folders = arguments.values("-t --target-directory") if arguments.name != "rsync" else []
    if len(sources) < (1 if folders else 2):
        return
    target = f"{folders[-1]}/" if folders else sources.pop()
    moves = arguments.name in ("mv", "git mv")
    for source in sources:
        yield Write(target, source=source, copies=moves or arguments.name == "cp")
        if moves:
            yield Write(source, whole_folder=True)


def _downloads(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    names = "-O --output-document" if arguments.name == "wget" else "-o --output"
    return (Write(path) for path in arguments.values(names) if path != "-")


def _find(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    if arguments.has("-delete"):
        for path in found_by(arguments):
            yield Write(path, whole_folder=True)


def _git_checkout(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    """Taking files from another commit changes them. To undo one's own edits does not."""
    paths = arguments.own[1:]
    revisions = arguments.own[:1]
    if arguments.name == "git restore":
        paths = arguments.own
        revisions = arguments.values("-s --source")
    elif arguments.after_dashes == arguments.own:
        return
    if revisions and revisions != ["HEAD"]:
        for path in paths:
            yield Write(path, whole_folder=True, is_restored=True)


def _apply_patch(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    for path, edit in edits_in(stdin or arguments.words[-1]):
        yield Write(path, edit)


# By the name of a program's row.
WRITERS: dict[str, Callable[[Arguments, str | None], Iterator[Write]]] = {
    "apply_patch": _apply_patch,
    "cp": _copies,
    "curl": _downloads,
    "dd": _dd,
    "find": _find,
    "git checkout": _git_checkout,
    "git mv": _copies,
    "git restore": _git_checkout,
    "git rm": _whole_folders,
    "install": _copies,
    "ln": _copies,
    "mv": _copies,
    "perl": _in_place,
    "rm": _whole_folders,
    "rsync": _copies,
    "ruby": _in_place,
    "sed": _in_place,
    "shred": _touches,
    "sort": _downloads,
    "sponge": _tee,
    "tee": _tee,
    "touch": _touches,
    "trash": _whole_folders,
    "truncate": _touches,
    "unlink": _touches,
    "wget": _downloads,
}
