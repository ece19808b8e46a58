"""Compares our reading of a generated script with what bash runs, and with what shfmt parses.

Each comparison fails an assertion if we differ. It returns False if the other program rejects the
script, so that there is nothing to compare.
"""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from team_pitfalls.checks.shell.limits import Limits
from team_pitfalls.checks.shell.parser import Parser
from team_pitfalls.checks.shell.script import read_shell
from team_pitfalls.checks.shell.syntax import Simple, literal
from tests.checks.shell.generator import generate_script

# A script's PATH holds only these programs and the stub.
PROGRAMS = "bash", "cat", "env", "nice", "timeout", "xargs"
# The stub logs its arguments, and fails if its number is listed in $FAILING.
STUB = """#!/bin/sh
printf '%s\\0' "$@" > "$LOG/$$"
case " $FAILING " in *" $1 "*) exit 1 ;; esac
"""
# shfmt does not count these builtins as simple commands.
DECLARATIONS = "export", "local", "declare", "typeset", "readonly", "let", "nameref"


class Outcome(NamedTuple):
    exit_code: int
    stub_calls: set[tuple[str, ...]]  # The arguments of each stub that ran, its number first.


class Bash:
    """Runs scripts in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        for name in PROGRAMS:
            (folder / "bin" / name).symlink_to(shutil.which(name))
        (folder / "bin/stub").write_text(STUB)
        (folder / "bin/stub").chmod(0o755)

    def run(self, script, failing=()):
        """Return the script's outcome, or None if bash reports an error in it."""
        cwd = Path(mkdtemp(dir=self.folder))
        (cwd / "log").mkdir()
        (cwd / "script").write_text(script)
        env = {"PATH": f"{self.folder}/bin", "LOG": f"{cwd}/log", "FAILING": " ".join(failing)}

        process = subprocess.run(
            ["bash", "script"], cwd=cwd, env=env, input=b"", capture_output=True, timeout=60
        )

        stub_calls = set()
        for log_file in (cwd / "log").iterdir():
            arguments = log_file.read_text().split("\0")[:-1]
            stub_calls.add(tuple(arguments))
        shutil.rmtree(cwd)

        if b"line " in process.stderr:
            return None
        return Outcome(process.returncode, stub_calls)

    def compare_commands(self, seed):
        """Assert that we see each stub that runs, with its exact arguments, and no other."""
        script = generate_script(seed)
        outcome = self.run(script)
        if outcome is None:
            return False

        parsed = read_shell(script)
        assert not parsed.unread, script
        our_calls = {stub.words[1:] for stub in _select_stubs(parsed.commands)}
        assert our_calls == outcome.stub_calls, script
        return True

    def compare_passes(self, seed):
        """Let some stubs fail. Assert that we count none as passed unless it ran and succeeded."""
        script = generate_script(seed, branching=True)
        failing = {str(number) for number in range(100) if hash((seed, number)) % 4 == 0}
        outcome = self.run(script, failing)
        if outcome is None:
            return False

        ran = {arguments[0] for arguments in outcome.stub_calls}
        passed = ran - failing
        parsed = read_shell(script)
        stubs = _select_stubs(parsed.commands)
        for number in ran:
            # We can see a stub several times, as in a loop. One of those must fit what happened.
            sightings = [stub for stub in stubs if stub.words[1] == number]
            assumptions = [_find_assumed_passes(parsed, stub.after) for stub in sightings]
            assert any(assumed <= passed for assumed in assumptions), script
        if outcome.exit_code == 0:
            assert _find_assumed_passes(parsed, parsed.on_success) <= passed, script
        return True


def compare_with_shfmt(script):
    """Assert that both parsers find as many simple commands, with as many words in each."""
    process = subprocess.run(
        ["shfmt", "-ln=bash", "--to-json"], input=script.encode(), capture_output=True
    )
    if process.returncode != 0:
        return False
    shfmt_tree = json.loads(process.stdout)

    bad_lines = []
    our_tree = Parser(script, Limits(), bad_lines).whole()
    assert not bad_lines, script
    assert sorted(_count_our_words(our_tree)) == sorted(_count_shfmt_words(shfmt_tree)), script
    return True


def _select_stubs(commands):
    return [command for command in commands if command.words[0] == "stub"]


def _find_assumed_passes(parsed, point):
    """Return the numbers of the stubs that we take to have passed at a point in the script."""
    return {stub.words[1] for stub in _select_stubs(parsed.passed(point))}


def _count_our_words(node):
    """Yield the number of words of each simple command in our syntax tree."""
    if isinstance(node, Simple) and node.words and literal(node.words[0]) not in DECLARATIONS:
        yield len(node.words)

    children = []
    if hasattr(node, "__dict__"):
        children = vars(node).values()
    elif isinstance(node, tuple | list):
        children = node
    for child in children:
        yield from _count_our_words(child)


def _count_shfmt_words(node):
    """Yield the number of words of each simple command in shfmt's syntax tree."""
    children = []
    if isinstance(node, dict):
        if node.get("Type") == "CallExpr" and node.get("Args"):
            yield len(node["Args"])
        children = node.values()
    elif isinstance(node, list):
        children = node
    for child in children:
        yield from _count_shfmt_words(child)
