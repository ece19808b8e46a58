"""Which files common programs change, as far as their arguments show it."""

from collections.abc import Callable, Iterator

from team_pitfalls.base.edit import Edit
from team_pitfalls.checks.shell.arguments import Arguments
from team_pitfalls.checks.shell.command import UNKNOWN, Write
from team_pitfalls.checks.shell.patch import parse_patch

# These change files that their words do not name.
_REWRITING_GIT_VERBS = (
    "am apply checkout cherry-pick clean merge pull rebase restore revert stash switch"
)
_FORMATTERS = "black", "isort", "patch", "rustfmt"
_FIND_TESTS_WE_FOLLOW = "-type", "-delete", "-depth", "-print", "-mindepth", "-exec"


def list_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    """Yield a write for each file that a command names as a target."""
    writer = WRITERS.get(arguments.name)
    if writer and not arguments.previews:
        yield from (write for write in writer(arguments, stdin) if write.path)


def rewrites_files(arguments: Arguments) -> bool:
    """Whether a command changes files that it does not name, as a pull or a formatter does."""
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
    if verb == "reset":
        return arguments.has("--hard --merge")
    return verb in _REWRITING_GIT_VERBS.split()


def guess_find_results(find: Arguments) -> list[str]:
    """Return paths that stand for the results of `find`: `src/*.py` for `find src -name *.py`."""
    starts = [word for word in find.own if word not in ("!", "(", ")")] or ["."]
    names = find.values("-name -iname")
    if "!" in find.own or find.has("-not -prune"):
        names = []
    elif all(name in _FIND_TESTS_WE_FOLLOW for name, _ in find.options):
        return starts
    paths = []
    for start in starts[:20]:
        for name in names[:20] or [UNKNOWN]:
            paths.append(f"{start}/{name}")
    return paths


def _list_tee_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    text = UNKNOWN if stdin is None else stdin
    edit = Edit(appended=text) if arguments.has("-a --append") else Edit(content=text)
    for path in arguments.own:
        yield Write(path, edit)


def _list_operand_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    return map(Write, arguments.own)


def _list_recursive_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    for path in arguments.own:
        yield Write(path, whole_folder=True)


def _list_dd_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    for operand in arguments.own:
        if operand.startswith("of="):
            yield Write(operand.removeprefix("of="))


def _list_in_place_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    is_sed = arguments.name == "sed"
    if not arguments.has("-i -I --in-place" if is_sed else "-i"):
        return
    # The BSDs' sed takes a backup suffix, most often an empty one, as a word of its own.
    files = [word for word in (*arguments.own, *arguments.rest) if word not in ("", ".bak")]
    has_script = arguments.has("-e --expression -f --file" if is_sed else "-e -E")
    if not has_script:  # then the first operand is the script
        files = files[1:]
    yield from map(Write, files)


def _list_copy_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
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


def _list_output_option_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    names = "-O --output-document" if arguments.name == "wget" else "-o --output"
    return (Write(path) for path in arguments.values(names) if path != "-")


def _list_find_deletions(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    if arguments.has("-delete"):
        for path in guess_find_results(arguments):
            yield Write(path, whole_folder=True)


def _list_checkout_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    """Taking files from another commit counts as a write. Undoing one's own edits does not."""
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


def _list_patch_writes(arguments: Arguments, stdin: str | None) -> Iterator[Write]:
    for path, edit in parse_patch(stdin or arguments.words[-1]):
        yield Write(path, edit)


# The keys are values of `Arguments.name`. The gate takes its words from them too.
WRITERS: dict[str, Callable[[Arguments, str | None], Iterator[Write]]] = {
    "apply_patch": _list_patch_writes,
    "cp": _list_copy_writes,
    "curl": _list_output_option_writes,
    "dd": _list_dd_writes,
    "find": _list_find_deletions,
    "git checkout": _list_checkout_writes,
    "git mv": _list_copy_writes,
    "git restore": _list_checkout_writes,
    "git rm": _list_recursive_writes,
    "install": _list_copy_writes,
    "ln": _list_copy_writes,
    "mv": _list_copy_writes,
    "perl": _list_in_place_writes,
    "rm": _list_recursive_writes,
    "rsync": _list_copy_writes,
    "ruby": _list_in_place_writes,
    "sed": _list_in_place_writes,
    "shred": _list_operand_writes,
    "sort": _list_output_option_writes,
    "sponge": _list_tee_writes,
    "tee": _list_tee_writes,
    "touch": _list_operand_writes,
    "trash": _list_recursive_writes,
    "truncate": _list_operand_writes,
    "unlink": _list_operand_writes,
    "wget": _list_output_option_writes,
}
