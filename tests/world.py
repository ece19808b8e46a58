"""A user's machine in miniature: a home, a knowledge base and a project."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

from tests.warm import server as forkserver

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
TOKEN = "ghp_" + "a1B2" * 9
NPM = "--forbid-command", "npm", "--catches", "npm i", "--allows", "bun i"
BLOCKS = "--level", "constraint"
GITCONFIG = "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"


def path_check(glob, caught):
    return "--forbid-path", glob, "--catches", caught, "--allows", "elsewhere.txt"


def eventually(condition):
    """For the work of a detached process, which cannot be waited for."""
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("the detached process did not do its work")


def _spawn(argv, cwd, env, stdin):
    return subprocess.run(argv, cwd=cwd, env=env, input=stdin, capture_output=True, timeout=300)


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err


@dataclass
class World:
    root: Path
    kb: Path
    project: Path
    env: dict
    program: Path | None = None  # an installed `pitfalls` to start, in place of a warm fork

    @classmethod
    def at(cls, root):
        tools = {str(Path(shutil.which(name)).parent) for name in ("git", "make", "sh")}
        env = {
            "HOME": str(root / "home"),
            "PATH": os.pathsep.join([str(BIN), *sorted(tools)]),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "PITFALLS_KB": str(root / "kb"),
            "PITFALLS_DEBUG": "1",
        }
        return cls(root, root / "kb", root / "shop", env)

    @classmethod
    def create(cls, root, program=None):
        world = replace(cls.at(root), program=program)
        world.write(".gitconfig", GITCONFIG, world.home)
        world.repo("shop")
        world.pitfalls("init", world.kb)
        return world

    def copy_to(self, root):
        shutil.copytree(self.root, root, symlinks=True, dirs_exist_ok=True)
        return World.at(root)

    @property
    def cold(self):
        """The same world, in which `pitfalls` starts as it does for a user."""
        return replace(self, program=BIN / "pitfalls")

    @property
    def home(self):
        return Path(self.env["HOME"])

    def run(self, *args, cwd=None, stdin="", env=None, code=0, start=_spawn):
        """`code` is the exit code that must come back; None takes any."""
        done = start(
            [os.fsdecode(arg) if isinstance(arg, bytes) else str(arg) for arg in args],
            cwd or self.project,
            {k: str(v) for k, v in (self.env | (env or {})).items() if v is not None},
            stdin if isinstance(stdin, bytes) else stdin.encode(),
        )
        result = Done(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Traceback" not in result.err, result.err
        assert code in (None, result.code), result
        return result

    def pitfalls(self, *args, **options):
        if self.program:
            return self.run(self.program, *args, **options)
        return self.run(BIN / "pitfalls", *args, start=forkserver.run, **options)

    def git(self, *args, **options):
        return self.run("git", *args, **options).out.strip()

    def kb_git(self, *args, **options):
        return self.git(*args, cwd=self.kb, **options)

    def repo(self, name):
        self.git("init", "-q", self.root / name, cwd=self.root)
        return self.root / name

    def write(self, name, content, base=None):
        file = (base or self.project) / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def commit(self, message="Work", cwd=None, **options):
        self.git("add", "-A", cwd=cwd)
        return self.run("git", "commit", "--allow-empty", "-qm", message, cwd=cwd, **options)

    def add(self, *args, **options):
        return self.pitfalls("add", *args, "--json", **options).json

    def apply(self, *lines, **options):
        return self.pitfalls("apply", "-", stdin="\n".join(map(json.dumps, lines)), **options)

    def show(self, key, *flags):
        return self.pitfalls("show", key, *flags, "--json").json

    def keys(self, *args, **options):
        listed = self.pitfalls(*(args or ["list"]), "--json", **options).json
        return [entry["key"] for entry in listed["entries"]]

    def pending(self):
        return [change["key"] for change in self.pitfalls("status", "--json").json["pending"]]

    def lessons(self):
        files = sorted((self.kb / "references").rglob("*.md"))
        return {file.relative_to(self.kb).as_posix(): file.read_bytes() for file in files}

    def edit(self, name, old, new):
        file = self.kb / "references" / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def publish(self):
        self.git("init", "-q", "--bare", self.root / "remote.git")
        self.kb_git("remote", "add", "origin", self.root / "remote.git")
        self.pitfalls("sync", "--push")

    def colleague(self, name):
        self.git("clone", "-q", self.root / "remote.git", kb := self.root / name)
        return replace(self, kb=kb, env=self.env | {"PITFALLS_KB": str(kb)})
