"""A user's machine in miniature: a home, a knowledge base and a project."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
TOKEN = "ghp_" + "a1B2" * 9
NPM = "--forbid-command", "npm", "--catches", "npm i", "--allows", "bun i"
BLOCKS = "--level", "constraint"


def path_check(glob, caught):
    return "--forbid-path", glob, "--catches", caught, "--allows", "elsewhere.txt"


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

    @classmethod
    def create(cls, root):
        (home := root / "home").mkdir(parents=True)
        (home / ".gitconfig").write_text(
            "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
        )
        tools = {str(Path(shutil.which(name)).parent) for name in ("git", "make", "sh")}
        path = os.pathsep.join([str(BIN), *sorted(tools)])
        env = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        env |= {"PITFALLS_KB": str(root / "kb"), "PITFALLS_DEBUG": "1"}
        world = cls(root, root / "kb", root / "shop", env)
        world.repo("shop")
        world.pitfalls("init", world.kb)
        return world

    @property
    def home(self):
        return Path(self.env["HOME"])

    def run(self, *args, cwd=None, stdin="", env=None, code=0):
        """`code` is the exit code that must come back; None takes any."""
        done = subprocess.run(
            [arg if isinstance(arg, bytes) else str(arg) for arg in args],
            cwd=cwd or self.project,
            env={k: str(v) for k, v in (self.env | (env or {})).items() if v is not None},
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            timeout=300,
        )
        result = Done(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Traceback" not in result.err, result.err
        assert code in (None, result.code), result
        return result

    def pitfalls(self, *args, **options):
        return self.run(BIN / "pitfalls", *args, **options)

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
