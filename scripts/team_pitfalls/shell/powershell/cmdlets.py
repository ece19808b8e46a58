"""Cmdlets: their one spelling, and the plain command that does the same to files.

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
from team_pitfalls.shell.command import COMMA, UNKNOWN, Inner, Words, plain_name


class Cmdlet(NamedTuple):
    """Each text lists names, with spaces between."""

    aliases: str = ""
    positional: str = "Path"  # the parameters that need not be named, in order
    valued: str = ""  # the others that take a value
    switches: str = ""


_SELECTS = "LiteralPath Filter Include Exclude"
_WRITES = Cmdlet("", "Path Value", "LiteralPath Encoding", "NoNewline Force PassThru")
CMDLETS = {
    "Add-Content": _WRITES._replace(aliases="ac"),
    "Clear-Content": Cmdlet("clc", valued=_SELECTS, switches="Force"),
    "Copy-Item": Cmdlet("copy cp cpi", "Path Destination", _SELECTS, "Recurse Force"),
    "Expand-Archive": Cmdlet("", "Path DestinationPath", "LiteralPath", "Force"),
    "ForEach-Object": Cmdlet("% foreach", "Process"),
    "Get-ChildItem": Cmdlet("dir gci ls", "Path Filter", _SELECTS, "Recurse Force File Directory"),
    "Get-Content": Cmdlet(
        "cat gc type", valued=f"{_SELECTS} TotalCount Tail Encoding", switches="Raw"
    ),
    "Get-Location": Cmdlet("gl pwd"),
    "Invoke-Expression": Cmdlet("iex", "Command"),
    "Invoke-RestMethod": Cmdlet("irm", "Uri", "OutFile Method Body Headers"),
    "Invoke-WebRequest": Cmdlet("iwr", "Uri", "OutFile Method Body Headers", "UseBasicParsing"),
    "Join-Path": Cmdlet("", "Path ChildPath"),
    "Move-Item": Cmdlet("mi move mv", "Path Destination", _SELECTS, "Force"),
    "New-Item": Cmdlet("ni", valued="ItemType Type Name Value", switches="Force"),
    "Out-File": Cmdlet("", "FilePath", "Path LiteralPath Encoding InputObject", "Append Force"),
    "Pop-Location": Cmdlet("popd"),
    "Push-Location": Cmdlet("pushd", valued="LiteralPath"),
    "Remove-Item": Cmdlet("del erase rd ri rm rmdir", valued=_SELECTS, switches="Recurse Force"),
    "Rename-Item": Cmdlet("ren rni", "Path NewName", "LiteralPath", "Force"),
    "Select-String": Cmdlet("sls", "Pattern Path", "LiteralPath Context", "Quiet List"),
    "Set-Content": _WRITES._replace(aliases="sc"),
    "Set-Location": Cmdlet("cd chdir sl", valued="LiteralPath"),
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
_NAMES = {
    spelling.lower(): name
    for name, cmdlet in CMDLETS.items()
    for spelling in (name, *cmdlet.aliases.split())
}
_COMMON = Cmdlet("", "", "ErrorAction WarningAction OutVariable", "WhatIf Confirm Verbose")
_PATHS = "Path", "LiteralPath", "FilePath", "Destination", "DestinationPath", "OutFile"
_LOOKS_LIKE_A_PATH = r"(?:[A-Za-z]:|\.\.?|~|\0)\\[^\n]*|[\w.@-]+(?:\\[\w@*-][\w.@*-]*)+\\?"


def spell_out(words: Words) -> Words:
    """A command with its program in one letter case, a cmdlet in full, and slashes in its paths."""
    program = words[0].replace("\\", "/")
    folder, slash, name = program.rpartition("/")
    if not slash and name.lower() in _NAMES:
        return spell_out_cmdlet((_NAMES[name.lower()], *words[1:]))
    is_a_cmdlet = re.fullmatch(r"[A-Z][a-z]+-[A-Z]\w+", name)
    if not is_a_cmdlet and (not slash or plain_name(name.lower()) != name.lower()):
        name = name.lower()  # a script's name may be a check's too, so that keeps its case
    arguments = (_with_slashes(word.replace(COMMA, ",")) for word in words[1:])
    return folder + slash + name, *arguments


def spell_out_cmdlet(words: Words) -> Words:
    """A cmdlet with the full name of each parameter. Any other command stays as it is."""
    name = _NAMES.get(words[0].lower(), "")
    if name.lower() != words[0].lower():
        return words
    spelled = [name]
    for word in words[1:]:
        typed, colon, value = word.partition(":")
        parameter = _find_parameter(CMDLETS[name], typed)
        if not parameter:
            spelled.append(word)
        elif value != "$false":
            spelled += [f"-{parameter}", *([value] if colon and value != "$true" else [])]
    return tuple(spelled)


def list_inner_commands(words: Words, stdin: str | None) -> Iterator[Inner]:
    """What a cmdlet, or a shell of Windows, does in terms of other commands."""
    if words[0] in ("pwsh", "powershell"):
        yield from _run_by_powershell(words[1:], stdin)
    elif words[0] == "cmd":
        yield from _run_by_cmd(words[1:])
    elif words[0] in CMDLETS:
        given = _bind(spell_out_cmdlet(words))
        if "WhatIf" not in given:
            yield from _run_by_cmdlet(words[0], given, stdin)


def _run_by_cmdlet(name: str, given: dict[str, list[str]], stdin: str | None) -> Iterator[Inner]:
    def values(*parameters: str) -> list[str]:
        return [value for parameter in parameters for value in given.get(parameter, ())]

    def plainly(*words: str, fed: str | None = None, same_shell: bool = False) -> Inner:
        return Inner(words, faithful=True, in_same_shell=same_shell, stdin=fed)

    named = values("Path", "LiteralPath", "FilePath")
    paths = named or (stdin or "").splitlines() or [UNKNOWN]
    text = "\n".join(values("Value", "InputObject"))
    match name:
        case "Set-Location" | "Push-Location" | "Pop-Location" | "Get-Location":
            builtin = {"Set": "cd", "Push": "pushd", "Pop": "popd", "Get": "pwd"}[
                name.split("-")[0]
            ]
            yield plainly(builtin, *named, same_shell=True)
        case "Remove-Item":
            flags = [flag for word, flag in (("Recurse", "-r"), ("Force", "-f")) if word in given]
            if picked := values("Include", "Filter"):
                paths = [
                    posixpath.join(path.removesuffix("*"), glob)
                    for path in paths
                    for glob in picked
                ]
            files = [path for path in paths if not re.match(r"(?i)(env|variable|alias):", path)]
            yield plainly("rm", *flags, *values(""), *files)
        case "Copy-Item" | "Move-Item":
            program = "cp" if name == "Copy-Item" else "mv"
            flags = ["-r"] if "Recurse" in given else []
            yield plainly(program, *flags, *paths, *(values("Destination") or ["."]))
        case "Rename-Item" if "NewName" in given:
            new = posixpath.join(posixpath.dirname(paths[0]), *values("NewName")[:1])
            yield plainly("mv", paths[0], new)
        case "New-Item":
            path = posixpath.join(*named[:1], *values("Name")[:1], "").rstrip("/")
            if any(kind.lower().startswith("d") for kind in values("ItemType", "Type")):
                yield plainly("mkdir", path)
            else:
                yield plainly("tee", path, fed=text or stdin or "")
        case "Set-Content" | "Add-Content" | "Out-File" | "Tee-Object" | "Clear-Content" if named:
            flags = ["-a"] if name == "Add-Content" or "Append" in given else []
            is_given = "Value" in given or "InputObject" in given
            fed = "" if name == "Clear-Content" else f"{text}\n" if is_given else stdin
            yield plainly("tee", *flags, *named, fed=fed)
        case "Get-Content":
            yield plainly("cat", *paths)
        case "Get-ChildItem":
            yield plainly("ls", *values(""), *named)
        case "Select-String":
            flags = ["-l"] if "Quiet" in given else []
            yield plainly("grep", *flags, "-e", *values("Pattern")[:1] or [UNKNOWN], *named)
        case "Write-Output":
            yield plainly("echo", text)
        case "Join-Path":
            yield plainly("echo", posixpath.join("", *named, *values("ChildPath")))
        case "Expand-Archive" if "DestinationPath" in given:
            yield plainly("touch", f"{values('DestinationPath')[0]}/{UNKNOWN}")
        case "Invoke-WebRequest" | "Invoke-RestMethod":
            output = [word for file in values("OutFile") for word in ("-o", file)]
            yield plainly("curl", *output, *values("Uri"))
        case "Invoke-Expression":
            source = " ".join(values("Command")) or stdin or UNKNOWN
            yield Inner(source, faithful=True, in_same_shell=True, language=POWERSHELL)
        case "Start-Process" if named:
            arguments = " ".join(values("ArgumentList")).replace('"', "").split()
            yield Inner(spell_out((named[0], *arguments)))


def _bind(words: Words) -> dict[str, list[str]]:
    """The values of each parameter. Switches that it lacks, as in `rm -rf`, are under ""."""
    cmdlet = CMDLETS[words[0]]
    switches = f"{cmdlet.switches} {_COMMON.switches}".split()
    given: dict[str, list[str]] = {}
    unnamed = []
    remaining = iter(words[1:])
    for word in remaining:
        parameter = _find_parameter(cmdlet, word)
        if parameter:
            given[parameter] = [] if parameter in switches else next(remaining, "").split(COMMA)
        elif re.match(r"--?[A-Za-z]", word):
            given.setdefault("", []).append(word)
        else:
            unnamed.append(word)

    named = {"Path", "FilePath"} if given.keys() & {"Path", "LiteralPath"} else set()
    free = [name for name in cmdlet.positional.split() if name not in {*given, *named}]
    for position, word in enumerate(unnamed if free else ()):
        given.setdefault(free[min(position, len(free) - 1)], []).extend(word.split(COMMA))
    for parameter in given.keys() & set(_PATHS):
        given[parameter] = [path.replace("\\", "/") for path in given[parameter]]
    return given


def _find_parameter(cmdlet: Cmdlet, word: str) -> str | None:
    """The parameter that a word names, in any letter case, and in full or by its start."""
    if not re.fullmatch(r"-[A-Za-z]+", word):
        return None
    if word.lower() == "-ea":
        return "ErrorAction"
    names = " ".join([cmdlet.switches, cmdlet.positional, cmdlet.valued, *_COMMON[2:]]).split()
    names.sort(key=lambda name: name.lower() != word[1:].lower())
    return next((name for name in names if name.lower().startswith(word[1:].lower())), None)


def _run_by_powershell(arguments: Words, stdin: str | None) -> Iterator[Inner]:
    for position, word in enumerate(arguments):
        option, rest = word.lower().lstrip("-/"), arguments[position + 1 :]
        is_an_option = word.startswith(("-", "/")) and option
        if is_an_option and "command".startswith(option):
            source = (stdin or UNKNOWN) if rest == ("-",) else " ".join(rest)
            yield Inner(source, faithful=True, language=POWERSHELL)
            return
        if is_an_option and rest and (option == "ec" or "encodedcommand".startswith(option)):
            with suppress(ValueError):
                source = base64.b64decode(rest[0]).decode("utf-16-le")
                yield Inner(source, faithful=True, language=POWERSHELL)
            return
        if is_an_option and "file".startswith(option):
            return
    if arguments and " " in arguments[-1]:  # PowerShell 5.1 takes a command with no option
        yield Inner(arguments[-1], faithful=True, language=POWERSHELL)


def _run_by_cmd(arguments: Words) -> Iterator[Inner]:
    """Its lines are much like PowerShell's, whose aliases have the names of its commands."""
    options = [word.lower().lstrip("/") if word.startswith("/") else "" for word in arguments]
    start = next((at + 1 for at, option in enumerate(options) if option in ("c", "k")), None)
    if start is None:
        return
    rest = arguments[start:]
    quoted = [f'"{word}"' if " " in word and len(rest) > 1 else word for word in rest]
    line = re.sub(r"(?<![&>])&(?!&)", ";", " ".join(quoted))
    line = re.sub(r"%(\w+)%", r"${env:\1}", line)
    line = re.sub(r'(?i)(^|[;&|]\s*)(?:call\s+|(?="))', r"\1& ", line)
    line = re.sub(r"(?i)\b(?:rd|rmdir|del|erase|copy|move|cd)\b[^;&|]*", _convert_switches, line)
    yield Inner(line, faithful=True, language=POWERSHELL)


def _convert_switches(command: re.Match[str]) -> str:
    recursive = re.sub(r"(?i)\s/s\b", " -Recurse", command[0])
    return re.sub(r"\s/[A-Za-z]\b(?![/\\])", "", recursive)


def _with_slashes(word: str) -> str:
    return word.replace("\\", "/") if re.fullmatch(_LOOKS_LIKE_A_PATH, word) else word
