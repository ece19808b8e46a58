"""A user's machine in miniature: a home, a knowledge base and a project."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

from tests.warm import client as warm_client

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
TOKEN = "ghp_" + "a1B2" * 9
GITCONFIG = """\
[user]
name = Tester
email = tester@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
"""

# Flags for `pitfalls add`: a check that forbids npm, and the level at which a check blocks.
NPM = "--forbid-command", "npm", "--catches", "npm i", "--allows", "bun i"
BLOCKS = "--level", "constraint"


def path_check(glob, caught):
    """The flags of a check that forbids a path."""
    return "--forbid-path", glob, "--catches", caught, "--allows", "elsewhere.txt"


def eventually(condition):
    """Return what `condition` returns once that is true. A detached process cannot be awaited."""
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("the detached process did not do its work")


def _start_process(argv, cwd, env, stdin):
    return subprocess.run(argv, cwd=cwd, env=env, input=stdin, capture_output=True, timeout=300)


@dataclass
class Result:
    """What a command returned and printed."""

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
    program: Path | None = None  # An installed `pitfalls` to start, in place of a warm fork.

    @classmethod
    def at(cls, root):
        """Describe the world in a folder, without creating anything."""
        tool_folders = {str(Path(shutil.which(name)).parent) for name in ("git", "make", "sh")}
        env = {
            "HOME": str(root / "home"),
            "PATH": os.pathsep.join([str(BIN), *sorted(tool_folders)]),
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
        """Copy the files, and return the warm world of the copy."""
        shutil.copytree(self.root, root, symlinks=True, dirs_exist_ok=True)
        return World.at(root).warm

    @property
    def warm(self):
        """The same world, in which a shell, Git and `doctor` also start `pitfalls` as a fork."""
        return replace(self, env=self.env | warm_client.make_relay_env())

    @property
    def cold(self):
        """The same world, in which `pitfalls` always starts as it does for a user."""
        env = dict(self.env)
        for name in warm_client.RELAY_VARIABLES:
            env.pop(name, None)
        return replace(self, env=env, program=BIN / "pitfalls")

    @property
    def home(self):
        return Path(self.env["HOME"])

    def run(self, *args, cwd=None, stdin="", env=None, code=0, start=_start_process):
        """Run a program. `code` is the exit code that must come back, and None accepts any.

        A variable that is None in `env` is removed from the environment.
        """
        argv = [os.fsdecode(arg) if isinstance(arg, bytes) else str(arg) for arg in args]
        variables = self.env | (env or {})
        full_env = {name: str(value) for name, value in variables.items() if value is not None}
        if isinstance(stdin, str):
            stdin = stdin.encode()

        process = start(argv, cwd or self.project, full_env, stdin)
        result = Result(process.returncode, process.stdout.decode(), process.stderr.decode())
        assert "Traceback" not in result.err, result.err
        assert code in (None, result.code), result
        return result

    def pitfalls(self, *args, **options):
        if self.program:
            return self.run(self.program, *args, **options)
        return self.run(BIN / "pitfalls", *args, start=warm_client.run, **options)

    def git(self, *args, **options):
        return self.run("git", *args, **options).out.strip()

    def kb_git(self, *args, **options):
        return self.git(*args, cwd=self.kb, **options)

    def repo(self, name):
        """Create an empty repository beside the project."""
        self.git("init", "-q", self.root / name, cwd=self.root)
        return self.root / name

    def write(self, name, content, base=None):
        """Write a file in the project, or under `base`."""
        file = (base or self.project) / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def commit(self, message="Work", cwd=None, **options):
        """Commit every change."""
        self.git("add", "-A", cwd=cwd)
        return self.run("git", "commit", "--allow-empty", "-qm", message, cwd=cwd, **options)

    def add(self, *args, **options):
        return self.pitfalls("add", *args, "--json", **options).json

    def apply(self, *lines, **options):
        plan = "\n".join(json.dumps(line) for line in lines)
        return self.pitfalls("apply", "-", stdin=plan, **options)

    def show(self, key, *flags):
        return self.pitfalls("show", key, *flags, "--json").json

    def keys(self, *args, **options):
        """The keys of the lessons that a verb prints. The default verb is `list`."""
        listing = self.pitfalls(*(args or ["list"]), "--json", **options).json
        return [entry["key"] for entry in listing["entries"]]

    def pending(self):
        """The keys of the lessons whose changes are not shared yet."""
        status = self.pitfalls("status", "--json").json
        return [change["key"] for change in status["pending"]]

    def lessons(self):
        """The bytes of each lesson file, by its path in the knowledge base."""
        files = sorted((self.kb / "references").rglob("*.md"))
        return {file.relative_to(self.kb).as_posix(): file.read_bytes() for file in files}

    def edit(self, name, old, new):
        """Change a lesson file by hand."""
        file = self.kb / "references" / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def publish(self):
        """Give the knowledge base a remote, and push to it."""
        self.git("init", "-q", "--bare", self.root / "remote.git")
        self.kb_git("remote", "add", "origin", self.root / "remote.git")
        self.pitfalls("sync", "--push")

    def colleague(self, name):
        """The world of someone with a clone of their own of the published knowledge base."""
        kb = self.root / name
        self.git("clone", "-q", self.root / "remote.git", kb)
        return replace(self, kb=kb, env=self.env | {"PITFALLS_KB": str(kb)})
