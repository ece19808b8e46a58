"""What PowerShell's own parser sees in some lines. None of them is run.

python -m tests.shell.powershell_oracle FILE.jsonl     prints each line on which we differ
"""

import json
import subprocess
import sys
from collections import Counter

from team_pitfalls.shell.command import UNKNOWN, normalize_program_name
from team_pitfalls.shell.powershell.cmdlets import normalize_powershell_command
from team_pitfalls.shell.script import read_shell

# For each line: whether it parses, and each command's words, with null for one that is not fixed.
LIST_COMMANDS = """
using namespace System.Management.Automation.Language
foreach ($line in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $errors = $null
    $tree = [Parser]::ParseInput($line, [ref]$null, [ref]$errors)
    $commands = @($tree.FindAll({ $args[0] -is [CommandAst] }, $true) | ForEach-Object {
        , @($_.CommandElements | ForEach-Object {
            if ($_ -is [StringConstantExpressionAst]) { $_.Value }
            elseif ($_ -is [CommandParameterAst] -and -not $_.Argument) { $_.Extent.Text }
            elseif ($_ -is [ConstantExpressionAst]) { $_.Extent.Text }
            else { $null }
        })
    })
    ConvertTo-Json -Compress -Depth 4 @{ valid = -not $errors; commands = $commands }
}
"""


def parse_with_powershell(lines):
    command = "pwsh", "-NoProfile", "-NonInteractive", "-Command", LIST_COMMANDS
    done = subprocess.run(
        command, input=json.dumps(lines), capture_output=True, text=True, check=True
    )
    return list(map(json.loads, done.stdout.splitlines()))


def find_missed(line, commands):
    """The commands that we do not see: whole where every word is fixed, and else by program."""
    seen = [command.words for command in read_shell(line, "/shop", "powershell").commands]
    programs = Counter(words[0] for words in seen)
    missed = []
    for typed in commands:
        if typed[0] is None or f"function {typed[0]}".lower() in line.lower():
            continue
        program, *arguments = normalize_powershell_command(
            tuple(UNKNOWN if word is None else word for word in typed)
        )
        words = normalize_program_name(program), *arguments
        is_fixed = None not in typed and "--%" not in typed
        if words not in seen if is_fixed else not programs[words[0]]:
            missed.append(words)
    return missed


def compare(lines):
    """For each valid line: what we miss in it, and why we could not read all of it."""
    for line, parsed in zip(lines, parse_with_powershell(lines), strict=True):
        if parsed["valid"]:
            unread = read_shell(line, "/shop", "powershell").unread
            yield line, find_missed(line, parsed["commands"]), unread


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        results = list(compare([json.loads(row)["command"] for row in file]))
    for line, missed, unread in results:
        if missed or unread:
            print(repr(line), missed, unread or "in silence", sep="\n    ")
    print(Counter((bool(missed), bool(unread)) for _, missed, unread in results), "(missed, said)")
