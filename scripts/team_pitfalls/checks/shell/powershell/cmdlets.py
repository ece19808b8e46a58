"""Cmdlets: their canonical spelling, and the Unix command that does the same to files.

    del -r .\\dist      Remove-Item -Recurse .\\dist      rm -r ./dist

A check on `Remove-Item -Recurse` sees the second form, and one on `rm -r` or on a path the third.
"""

import base64
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from team_pitfalls.base.names import POWERSHELL
from team_pitfalls.checks.shell.command import (
    LIST_SEPARATOR,
    UNKNOWN,
    InnerCommand,
    Words,
    normalize_program_name,
)


class Cmdlet(NamedTuple):
    """A cmdlet's aliases and parameters. Each field lists names, separated by spaces."""

    aliases: str = ""
    positional: str = "Path"  # the parameters that need not be named, in order
    value_options: str = ""  # the others that take a value
    switches: str = ""


_SELECTION_PARAMETERS = "LiteralPath Filter Include Exclude"
_CONTENT_WRITER = Cmdlet("", "Path Value", "LiteralPath Encoding", "NoNewline Force PassThru")
CMDLETS = {
    "Add-Content": _CONTENT_WRITER._replace(aliases="ac"),
    "Clear-Content": Cmdlet("clc", value_options=_SELECTION_PARAMETERS, switches="Force"),
    "Copy-Item": Cmdlet("copy cp cpi", "Path Destination", _SELECTION_PARAMETERS, "Recurse Force"),
    "Expand-Archive": Cmdlet("", "Path DestinationPath", "LiteralPath", "Force"),
    "ForEach-Object": Cmdlet("% foreach", "Process"),
    "Get-ChildItem": Cmdlet(
        "dir gci ls", "Path Filter", _SELECTION_PARAMETERS, "Recurse Force File Directory"
    ),
    "Get-Content": Cmdlet(
        "cat gc type",
        value_options=f"{_SELECTION_PARAMETERS} TotalCount Tail Encoding",
        switches="Raw",
    ),
    "Get-Item": Cmdlet("gi", value_options=_SELECTION_PARAMETERS, switches="Force"),
    "Get-Location": Cmdlet("gl pwd"),
    "Invoke-Expression": Cmdlet("iex", "Command"),
    "Invoke-RestMethod": Cmdlet("irm", "Uri", "OutFile Method Body Headers"),
    "Invoke-WebRequest": Cmdlet("iwr", "Uri", "OutFile Method Body Headers", "UseBasicParsing"),
    "Join-Path": Cmdlet("", "Path ChildPath"),
    "Move-Item": Cmdlet("mi move mv", "Path Destination", _SELECTION_PARAMETERS, "Force"),
    "New-Item": Cmdlet("ni", value_options="ItemType Type Name Value", switches="Force"),
    "Out-File": Cmdlet("", "FilePath", "Path LiteralPath Encoding InputObject", "Append Force"),
    "Pop-Location": Cmdlet("popd"),
    "Push-Location": Cmdlet("pushd", value_options="LiteralPath"),
    "Remove-Item": Cmdlet(
        "del erase rd ri rm rmdir", value_options=_SELECTION_PARAMETERS, switches="Recurse Force"
    ),
    "Rename-Item": Cmdlet("ren rni", "Path NewName", "LiteralPath", "Force"),
    "Select-String": Cmdlet("sls", "Pattern Path", "LiteralPath Context", "Quiet List"),
    "Set-Content": _CONTENT_WRITER._replace(aliases="sc"),
    "Set-Location": Cmdlet("cd chdir sl", value_options="LiteralPath"),
    "Start-Process": Cmdlet(
        "saps start",
        "FilePath ArgumentList",
        "WorkingDirectory WindowStyle Verb",
        "Wait NoNewWindow",
    ),
    "Tee-Object": Cmdlet("tee", "FilePath", "Path LiteralPath Variable", "Append"),
    "Where-Object": Cmdlet("? where", "FilterScript"),
    "Write-Output": Cmdlet("echo write", "InputObject"),
}
_NAME_BY_SPELLING = {
    spelling.lower(): name
    for name, cmdlet in CMDLETS.items()
    for spelling in (name, *cmdlet.aliases.split())
}
_COMMON = Cmdlet("", "", "ErrorAction WarningAction OutVariable", "WhatIf Confirm Verbose")
_PATH_PARAMETERS = "Path", "LiteralPath", "FilePath", "Destination", "DestinationPath", "OutFile"
_LOOKS_LIKE_A_PATH = r"(?:[A-Za-z]:|\.\.?|~|\0)\\[^\n]*|[\w.@-]+(?:\\[\w@*-][\w.@*-]*)+\\?"


def normalize_powershell_command(words: Words) -> Words:
    """Normalize a command: the program's letter case, a cmdlet's full name, slashes in paths."""
    program = words[0].replace("\\", "/")
    folder, slash, name = program.rpartition("/")
    if not slash and name.lower() in _NAME_BY_SPELLING:
        return spell_out_cmdlet((_NAME_BY_SPELLING[name.lower()], *words[1:]))
    is_a_cmdlet = re.fullmatch(r"[A-Z][a-z]+-[A-Z]\w+", name)
    has_windows_extension = normalize_program_name(name.lower()) != name.lower()
    # A script that is run by its path keeps its letter case, because a check may name it.
    if not is_a_cmdlet and (not slash or has_windows_extension):
        name = name.lower()
    arguments = (_convert_path_slashes(word.replace(LIST_SEPARATOR, ",")) for word in words[1:])
    return folder + slash + name, *arguments


def spell_out_cmdlet(words: Words) -> Words:
    """Write each parameter of a cmdlet in full. Any other command is returned unchanged."""
    name = _NAME_BY_SPELLING.get(words[0].lower(), "")
    if name.lower() != words[0].lower():
        return words
    spelled = [name]
    for word in words[1:]:
        typed, colon, value = word.partition(":")
        parameter = _find_parameter(CMDLETS[name], typed)
        if not parameter:
            spelled.append(word)
        elif value != "$false":
            spelled.append(f"-{parameter}")
            if colon and value != "$true":
                spelled.append(value)
    return tuple(spelled)


def find_windows_inner_commands(words: Words, stdin: str | None) -> Iterator[InnerCommand]:
    """Yield the Unix equivalent of a cmdlet, or the source code that a Windows shell runs."""
    if words[0] in ("pwsh", "powershell"):
        yield from _unwrap_powershell(words[1:], stdin)
    elif words[0] == "cmd":
        yield from _unwrap_cmd(words[1:])
    elif words[0] in CMDLETS:
        bound = _bind_parameters(spell_out_cmdlet(words))
        if "WhatIf" not in bound:
            yield from _translate_cmdlet(words[0], bound, stdin)


def _translate_cmdlet(
    name: str, bound: dict[str, list[str]], stdin: str | None
) -> Iterator[InnerCommand]:
    def get_values(*parameters: str) -> list[str]:
        collected: list[str] = []
        for parameter in parameters:
            collected += bound.get(parameter, ())
        return collected

    def make_command(
        *words: str, input_text: str | None = None, same_shell: bool = False
    ) -> InnerCommand:
        return InnerCommand(words, forwards_status=True, in_same_shell=same_shell, stdin=input_text)

    given_paths = get_values("Path", "LiteralPath", "FilePath")
    paths = given_paths or (stdin or "").splitlines() or [UNKNOWN]
    text = "\n".join(get_values("Value", "InputObject"))
    match name:
        case "Set-Location" | "Push-Location" | "Pop-Location" | "Get-Location":
            verb = name.split("-")[0]
            builtin = {"Set": "cd", "Push": "pushd", "Pop": "popd", "Get": "pwd"}[verb]
            yield make_command(builtin, *given_paths, same_shell=True)
        case "Remove-Item":
            flags = []
            if "Recurse" in bound:
                flags.append("-r")
            if "Force" in bound:
                flags.append("-f")
            globs = get_values("Include", "Filter")
            if globs:
                paths = _append_globs(paths, globs)
            files = [path for path in paths if not re.match(r"(?i)(env|variable|alias):", path)]
            yield make_command("rm", *flags, *get_values(""), *files)
        case "Copy-Item" | "Move-Item":
            program = "cp" if name == "Copy-Item" else "mv"
            flags = ["-r"] if "Recurse" in bound else []
            yield make_command(program, *flags, *paths, *(get_values("Destination") or ["."]))
        case "Rename-Item" if "NewName" in bound:
            new_path = posixpath.join(posixpath.dirname(paths[0]), *get_values("NewName")[:1])
            yield make_command("mv", paths[0], new_path)
        case "New-Item":
            path = posixpath.join(*given_paths[:1], *get_values("Name")[:1], "").rstrip("/")
            if any(kind.lower().startswith("d") for kind in get_values("ItemType", "Type")):
                yield make_command("mkdir", path)
            else:
                yield make_command("tee", path, input_text=text or stdin or "")
        case "Set-Content" | "Add-Content" | "Out-File" | "Tee-Object" | "Clear-Content" if (
            given_paths
        ):
            flags = ["-a"] if name == "Add-Content" or "Append" in bound else []
            content = stdin
            if name == "Clear-Content":
                content = ""
            elif "Value" in bound or "InputObject" in bound:
                content = f"{text}\n"
            yield make_command("tee", *flags, *given_paths, input_text=content)
        case "Get-Content":
            yield make_command("cat", *paths)
        case "Get-ChildItem" | "Get-Item":
            listing = _predict_listing(name, given_paths or ["."], bound)
            yield make_command("ls", *get_values(""), *given_paths)._replace(stdout=listing)
        case "Select-String":
            flags = ["-l"] if "Quiet" in bound else []
            patterns = get_values("Pattern") or [UNKNOWN]
            yield make_command("grep", *flags, "-e", patterns[0], *given_paths)
        case "Write-Output":
            yield make_command("echo", text)
        case "Join-Path":
            yield make_command("echo", posixpath.join("", *given_paths, *get_values("ChildPath")))
        case "Expand-Archive" if "DestinationPath" in bound:
            yield make_command("touch", f"{get_values('DestinationPath')[0]}/{UNKNOWN}")
        case "Invoke-WebRequest" | "Invoke-RestMethod":
            flags = []
            for file in get_values("OutFile"):
                flags += ["-o", file]
            yield make_command("curl", *flags, *get_values("Uri"))
        case "Invoke-Expression":
            source = " ".join(get_values("Command")) or stdin or UNKNOWN
            yield InnerCommand(
                source, forwards_status=True, in_same_shell=True, language=POWERSHELL
            )
        case "Start-Process" if given_paths:
            arguments = " ".join(get_values("ArgumentList")).replace('"', "").split()
            yield InnerCommand(normalize_powershell_command((given_paths[0], *arguments)))


def _predict_listing(name: str, paths: list[str], bound: dict[str, list[str]]) -> str:
    """Return the items that a cmdlet passes down a pipe, as one path or wildcard on each line."""
    if "Exclude" in bound or "Directory" in bound:
        return UNKNOWN
    globs = [*bound.get("Filter", ()), *bound.get("Include", ())]
    items = []
    for path in paths:
        names_files = name == "Get-Item" or re.search(r"\*[^/]*$|\w\.\w+$", path)
        items += [path] if names_files and not globs else _append_globs([path], globs or ["*"])
    return "".join(f"{item}\n" for item in items)


def _append_globs(paths: list[str], globs: list[str]) -> list[str]:
    """Combine each path with each glob: `logs/*` and `*.txt` give `logs/*.txt`."""
    combined = []
    for path in paths:
        for glob in globs:
            combined.append(posixpath.join(path.removesuffix("*"), glob))
    return combined


def _bind_parameters(words: Words) -> dict[str, list[str]]:
    """Map each parameter to its values. Unknown switches, as in `rm -rf`, go under the key ""."""
    cmdlet = CMDLETS[words[0]]
    switches = f"{cmdlet.switches} {_COMMON.switches}".split()
    bound: dict[str, list[str]] = {}
    unnamed = []
    remaining = iter(words[1:])
    for word in remaining:
        parameter = _find_parameter(cmdlet, word)
        if parameter:
            if parameter in switches:
                bound[parameter] = []
            else:
                bound[parameter] = next(remaining, "").split(LIST_SEPARATOR)
        elif re.match(r"--?[A-Za-z]", word):
            bound.setdefault("", []).append(word)
        else:
            unnamed.append(word)

    # Unnamed words fill the free positional parameters in order. The last takes any extra words.
    taken = set(bound)
    if "Path" in bound or "LiteralPath" in bound:
        taken |= {"Path", "FilePath"}
    free = [name for name in cmdlet.positional.split() if name not in taken]
    if free:
        for position, word in enumerate(unnamed):
            parameter = free[min(position, len(free) - 1)]
            bound.setdefault(parameter, []).extend(word.split(LIST_SEPARATOR))
    for parameter in bound.keys() & set(_PATH_PARAMETERS):
        bound[parameter] = [path.replace("\\", "/") for path in bound[parameter]]
    return bound


def _find_parameter(cmdlet: Cmdlet, word: str) -> str | None:
    """Return the parameter that a word names, in any letter case, in full or by a prefix."""
    if not re.fullmatch(r"-[A-Za-z]+", word):
        return None
    typed = word[1:].lower()
    if typed == "ea":
        return "ErrorAction"
    groups = (
        cmdlet.switches,
        cmdlet.positional,
        cmdlet.value_options,
        _COMMON.value_options,
        _COMMON.switches,
    )
    names = " ".join(groups).split()
    for name in names:
        if name.lower() == typed:
            return name
    for name in names:
        if name.lower().startswith(typed):
            return name
    return None


def _unwrap_powershell(arguments: Words, stdin: str | None) -> Iterator[InnerCommand]:
    for position, word in enumerate(arguments):
        option, rest = word.lower().lstrip("-/"), arguments[position + 1 :]
        is_an_option = word.startswith(("-", "/")) and option
        if is_an_option and "command".startswith(option):
            source = (stdin or UNKNOWN) if rest == ("-",) else " ".join(rest)
            yield InnerCommand(source, forwards_status=True, language=POWERSHELL)
            return
        if is_an_option and rest and (option == "ec" or "encodedcommand".startswith(option)):
            with suppress(ValueError):
                source = base64.b64decode(rest[0]).decode("utf-16-le")
                yield InnerCommand(source, forwards_status=True, language=POWERSHELL)
            return
        if is_an_option and "file".startswith(option):
            return
    if arguments and " " in arguments[-1]:  # PowerShell 5.1 takes a command with no option
        yield InnerCommand(arguments[-1], forwards_status=True, language=POWERSHELL)


def _unwrap_cmd(arguments: Words) -> Iterator[InnerCommand]:
    """Rewrite the line of `cmd /c` as PowerShell, which has aliases named like cmd's commands."""
    for index, word in enumerate(arguments):
        if word.startswith("/") and word.lower().lstrip("/") in ("c", "k"):
            rest = arguments[index + 1 :]
            break
    else:
        return
    quoted = [f'"{word}"' if " " in word and len(rest) > 1 else word for word in rest]
    line = re.sub(r"(?<![&>])&(?!&)", ";", " ".join(quoted))
    line = re.sub(r"%(\w+)%", r"${env:\1}", line)
    line = re.sub(r'(?i)(^|[;&|]\s*)(?:call\s+|(?="))', r"\1& ", line)
    line = re.sub(r"(?i)\b(?:rd|rmdir|del|erase|copy|move|cd)\b[^;&|]*", _convert_switches, line)
    yield InnerCommand(line, forwards_status=True, language=POWERSHELL)


def _convert_switches(command: re.Match[str]) -> str:
    """Turn cmd's `/s` into `-Recurse`, and drop its other switches."""
    recursive = re.sub(r"(?i)\s/s\b", " -Recurse", command[0])
    return re.sub(r"\s/[A-Za-z]\b(?![/\\])", "", recursive)


def _convert_path_slashes(word: str) -> str:
    return word.replace("\\", "/") if re.fullmatch(_LOOKS_LIKE_A_PATH, word) else word
