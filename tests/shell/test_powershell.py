"""PowerShell is read into the same commands and writes as bash. No line here is run."""

import base64
import shutil
from os.path import normpath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.checks.evidence import LineEvidence, required
from team_pitfalls.shell.pattern import parse_pattern
from team_pitfalls.shell.script import read_shell
from tests.shell import powershell_oracle
from tests.shell.cases import read_cases

CASES = read_cases("powershell")
RUNS = [
    "Set-Location app; {line}",
    "if (Test-Path a) {{ {line} }} else {{ exit 1 }}",
    "try {{ {line} }} catch {{ exit 1 }}",
    "foreach ($x in 1, 2) {{ {line} }}",
    "1..2 | ForEach-Object {{ {line} }}",
    "& {{ {line} }}",
    "$out = $( {line} )",
    "Invoke-Expression {quoted}",
    "pwsh -NoProfile -Command {quoted}",
]
MENTIONS = ["Write-Host {quoted}", "git commit -m {quoted}", "$note = {quoted}", "<# {line} #>"]


def read(line):
    return read_shell(line, "/shop", "powershell")


def fires(pattern, line):
    return any(parse_pattern(pattern).matches(command.words) for command in read(line).commands)


def wrap(line, forms):
    for form in forms:
        line = form.format(line=line, quoted="'{}'".format(line.replace("'", "''")))
    return line


@pytest.mark.parametrize("case", CASES, ids=[case["command"] for case in CASES])
def test_the_labelled_lines(case):
    assert fires(case["pattern"], case["command"]) == case["blocked"]
    assert not read(case["command"]).unread


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_we_see_each_command_that_powershells_own_parser_sees():
    results = list(powershell_oracle.compare([case["command"] for case in CASES]))
    assert len(results) == len(CASES)
    assert [line for line, missed, _ in results if missed] == []


@given(st.lists(st.sampled_from(RUNS), max_size=3))
def test_a_command_is_seen_through_any_nesting(forms):
    assert fires("git push --force", wrap("git push --force", forms))


@given(st.sampled_from(MENTIONS), st.lists(st.sampled_from(RUNS), max_size=2))
def test_a_mention_is_no_command(mention, forms):
    assert not fires("git push --force", wrap("git push --force", [mention, *forms]))


@given(st.lists(st.sampled_from([*"\"'`$@(){};|&,=<>#\n 字", "npm", "del", "-r", "cmd /c", "if"])))
def test_any_line_is_read_without_a_crash(pieces):
    assert all(command.words for command in read("".join(pieces)).commands)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("git checkout --force=yes -- ./a", "git|checkout|--force=yes|--|./a"),
        ("git stash drop 'stash@{0}'", "git|stash|drop|stash@{0}"),
        ("npm i @types/node", "npm|i|@types/node"),
        ('npm pkg set scripts.a="b && c"', "npm|pkg|set|scripts.a=b && c"),
        ('git commit -m "a`n# b"', "git|commit|-m|a\n# b"),
        ("$a = $env:CI ? 1KB : 2; $b = $a ?? 3; npm ci", "npm|ci"),
        ("git `\r\n  push", "git|push"),
        ("& 'C:\\Program Files\\nodejs\\NPM.cmd' ci", "npm|ci"),
        ("$tool = 'npm'; & $tool ci", "npm|ci"),
        ("del -rec dist", "Remove-Item|-Recurse|dist"),
        ("del -rec .\\dist", "rm|-r|./dist"),
        ('cmd /c "rd /s /q dist & npm ci"', "rm|-r|dist"),
        ("Start-Process npm -ArgumentList 'ci' -Wait", "npm|ci"),
        (f"pwsh -enc {base64.b64encode('npm ci'.encode('utf-16-le')).decode()}", "npm|ci"),
    ],
)
def test_a_command_has_its_plain_words(line, words):
    assert words in ["|".join(command.words) for command in read(line).commands]
    assert not read(line).unread


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("'x' > a; b 2>$null; c *>> logs\\d", "a logs/d"),
        ("cd app; Set-Content -Value x -Path a; 'x' | Out-File b -Append", "app/a app/b"),
        ("Remove-Item a, b -Force -ea 0; Remove-Item Env:CI", "a b"),
        ("Move-Item a b; Copy-Item c -Destination d; ren src\\e f", "a b d src/e src/f"),
        ("$f = 'dist\\a.js'; New-Item $f -Value x", "dist/a.js"),
        ("Invoke-WebRequest $url -OutFile a", "a"),
        ("Remove-Item a -WhatIf; Get-Content b; Write-Host '> c'", ""),
    ],
)
def test_the_files_that_a_line_writes(line, paths):
    written = {normpath(write.path).removeprefix("/shop/") for write in read(line).writes}
    assert sorted(written) == paths.split()


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ('Set-Content f "a`nb"', "a\nb\n"),
        ("Add-Content f 'it''s'", "old\nit's\n"),
        ('$x = 1; @"\n$x `$x\n"@ | Out-File f', "1 $x\n"),
        ("@'\r\n$x\r\n'@ > f", "$x\n"),
    ],
)
def test_the_text_that_a_line_writes(line, text):
    (write,) = read(line).writes
    assert write.edit.apply_to("old\n") == text


@pytest.mark.parametrize(
    ("line", "has_passed"),
    [
        ("make check && git push", True),
        ("make check; git push", False),
        ("make check; if ($?) { git push }", True),
        ("make check; if ($LASTEXITCODE -ne 0) { exit 1 }; git push", True),
        ("make check; if (-not $?) { git push }", False),
    ],
)
def test_a_line_can_pass_a_required_command(line, has_passed):
    script = read(line)
    (push,) = [command for command in script.commands if command.words[:2] == ("git", "push")]
    evidence = LineEvidence(script, on_record=lambda words: False)
    assert evidence.holds(required("make check"), push) == has_passed


def test_what_cannot_be_parsed_is_said():
    assert "line 2" in read("npm ci\nif ({").unread


def test_bash_can_hand_a_line_to_powershell():
    commands = read_shell("powershell.exe -Command 'if ($a) { del -r dist }'").commands
    assert ("rm", "-r", "dist") in [command.words for command in commands]
