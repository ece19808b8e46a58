"""Compares our reading of PowerShell lines with that of its own parser. No line is run.

python -m tests.checks.shell.powershell_oracle FILE.jsonl     prints each line on which we differ
"""

import json
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

from team_pitfalls.checks.shell.command import UNKNOWN, normalize_program_name
from team_pitfalls.checks.shell.powershell.cmdlets import normalize_powershell_command
from team_pitfalls.checks.shell.script import read_shell

# For each line, this prints whether it parses, and the words of each command in it.
# A word that is not a constant, such as a variable, is printed as null.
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


class Comparison(NamedTuple):
    line: str
    missed: list[tuple[str, ...]]  # The commands that PowerShell sees and we do not.
    unread: str | None  # The reason that we give for not reading the whole line.


def parse_with_powershell(lines):
    command = "pwsh", "-NoProfile", "-NonInteractive", "-Command", LIST_COMMANDS
    process = subprocess.run(
        command, input=json.dumps(lines), capture_output=True, text=True, check=True
    )
    return [json.loads(row) for row in process.stdout.splitlines()]


def normalize_words(their_words):
    """Spell a command from PowerShell's parser as ours would."""
    words = tuple(UNKNOWN if word is None else word for word in their_words)
    program, *arguments = normalize_powershell_command(words)
    return normalize_program_name(program), *arguments


def find_missed_commands(line, their_commands, our_commands):
    """Return the commands that we do not see. One with a variable word is matched by program."""
    our_programs = {words[0] for words in our_commands}
    missed = []
    for their_words in their_commands:
        program = their_words[0]
        if program is None:
            continue
        is_defined_in_line = f"function {program}".lower() in line.lower()
        if is_defined_in_line:
            continue

        words = normalize_words(their_words)
        if None in their_words or "--%" in their_words:
            is_seen = words[0] in our_programs
        else:
            is_seen = words in our_commands
        if not is_seen:
            missed.append(words)
    return missed


def compare(lines):
    """Yield a comparison for each line that is valid PowerShell."""
    for line, their_reading in zip(lines, parse_with_powershell(lines), strict=True):
        if not their_reading["valid"]:
            continue
        script = read_shell(line, "/shop", "powershell")
        our_commands = [command.words for command in script.commands]
        missed = find_missed_commands(line, their_reading["commands"], our_commands)
        yield Comparison(line, missed, script.unread)


def print_differences(path):
    with open(path, encoding="utf-8") as file:
        lines = [json.loads(row)["command"] for row in file]

    totals = Counter()
    for line, missed, unread in compare(lines):
        totals[bool(missed), bool(unread)] += 1
        if missed or unread:
            print(repr(line), missed, unread or "no warning", sep="\n    ")
    print(totals, "(missed a command, gave a warning)")


if __name__ == "__main__":
    print_differences(sys.argv[1])
