"""What bash and shfmt make of a generated script, held against what we do."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from team_pitfalls.shell.limits import Limits
from team_pitfalls.shell.parser import Parser
from team_pitfalls.shell.script import read_shell
from team_pitfalls.shell.syntax import Simple, literal
from tests.shell import generator

# All that a script can start, beside the stub.
PROGRAMS = "bash", "cat", "env", "nice", "timeout", "xargs"
STUB = """#!/bin/sh
printf '%s\\0' "$@" > "$LOG/$$"
case " $FAILING " in *" $1 "*) exit 1 ;; esac
"""


class Bash:
    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        for name in PROGRAMS:
            (folder / "bin" / name).symlink_to(shutil.which(name))
        (folder / "bin/stub").write_text(STUB)
        (folder / "bin/stub").chmod(0o755)

    def run(self, script, failing=()):
        """The exit code, and the arguments of each stub that ran. None if bash finds an error."""
        work = Path(mkdtemp(dir=self.folder))
        (work / "log").mkdir()
        (work / "script").write_text(script)
        env = {"PATH": f"{self.folder}/bin", "LOG": f"{work}/log", "FAILING": " ".join(failing)}
        done = subprocess.run(
            ["bash", "script"], cwd=work, env=env, input=b"", capture_output=True, timeout=60
        )
        ran = {tuple(file.read_text().split("\0")[:-1]) for file in (work / "log").iterdir()}
        shutil.rmtree(work)
        return None if b"line " in done.stderr else (done.returncode, ran)

    def compare_commands(self, seed):
        """We see each stub that runs, with its very arguments, and no other."""
        script = generator.script(seed)
        outcome = self.run(script)
        if outcome:
            read = read_shell(script)
            assert not read.unread, script
            assert {command.words[1:] for command in _stubs(read.commands)} == outcome[1], script
        return bool(outcome)

    def compare_passes(self, seed):
        """Whichever stubs fail, we miss none that runs, and take none for passed that has not."""
        script = generator.script(seed, branching=True)
        failing = {str(number) for number in range(100) if hash((seed, number)) % 4 == 0}
        outcome = self.run(script, failing)
        if not outcome:
            return False
        code, ran = outcome
        read = read_shell(script)
        numbers = {words[0] for words in ran}
        passed = numbers - failing
        for number in numbers:
            places = [each for each in _stubs(read.commands) if each.words[1] == number]
            assert any(_numbers(read.passed(each.after)) <= passed for each in places), script
        if code == 0:
            assert _numbers(read.passed(read.on_success)) <= passed, script
        return True


def compare_with_shfmt(script):
    """Both parsers find the same simple commands. False if shfmt cannot read the script."""
    done = subprocess.run(
        ["shfmt", "-ln=bash", "--to-json"], input=script.encode(), capture_output=True
    )
    if done.returncode:
        return False
    bad_lines = []
    tree = Parser(script, Limits(), bad_lines).whole()
    assert not bad_lines, script
    assert sorted(_ours(tree)) == sorted(_shfmts(json.loads(done.stdout))), script
    return True


def _stubs(commands):
    return [command for command in commands if command.words[0] == "stub"]


def _numbers(commands):
    return {command.words[1] for command in _stubs(commands)}


def _ours(node):
    """The number of words of each command; shfmt has other nodes for those that declare."""
    declarers = "export", "local", "declare", "typeset", "readonly", "let", "nameref"
    if isinstance(node, Simple) and node.words and literal(node.words[0]) not in declarers:
        yield len(node.words)
    if hasattr(node, "__dict__"):
        yield from _ours(list(vars(node).values()))
    elif isinstance(node, tuple | list):
        for child in node:
            yield from _ours(child)


def _shfmts(node):
    if isinstance(node, dict):
        if node.get("Type") == "CallExpr" and node.get("Args"):
            yield len(node["Args"])
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _shfmts(child)
