"""Random histories of a team: every write, every way to exchange, kills, and lost state.

`SEEDS=200 make test-slow` runs more of them.
"""

import json
import os
import random
import shutil
from itertools import count

import pytest

from tests.team import model
from tests.team.model import Model

SEEDS = range(int(os.environ.get("SEEDS", "4")))
STEPS = 30
KEYS = "a.one", "a.two", "a.three", "b.one", "b.two"


class Team:
    def __init__(self, world, seed):
        self.chance = random.Random(seed)
        self.numbers = count()
        self.model = Model()
        world.apply(*(self.new(key, repo) for key in KEYS[:4] for repo in [self.layer()]))
        world.publish()
        self.model.saw(model.read(world.kb))
        self.clones = [world, world.colleague("second"), world.colleague("third")]
        self.reviewer = world.colleague("reviewer")
        for clone in self.clones[1], self.reviewer:  # the third starts with no merge driver
            clone.pitfalls("sync")

    def token(self, kind):
        return f"{kind}{next(self.numbers)}"

    def layer(self):
        return self.chance.choice([None, "shop"])

    def new(self, key, repo):
        return {
            "key": key,
            "repo": repo,
            "rule": self.token("rule") + ".",
            "note": self.token("note"),
        }

    def run(self, clone, *args, may_be_killed=True, **options):
        if may_be_killed and self.chance.random() < 0.15:
            moments = 8 if args[0] in ("apply", "promote") else 120
            options["env"] = {"KILL_AT": self.chance.randrange(moments)}
        done = clone.pitfalls(*args, code=None, **options)
        print(clone.kb.name, *args, options, "->", done.code, done.text)
        if self.chance.random() < 0.2:
            shutil.rmtree(clone.kb / ".pitfalls", ignore_errors=True)
        if done.code < 0:
            clone.pitfalls("list")
        return done

    def git(self, clone, *args):
        done = clone.run("git", *args, cwd=clone.kb, code=None, env={"GIT_EDITOR": "true"})
        print(clone.kb.name, "git", *args, "->", done.code, done.text)
        return done.code == 0

    def write(self, clone):
        before = model.read(clone.kb)
        repo, key = self.chance.choice(list(before) or [(None, KEYS[0])])
        tool = self.token("tool")
        check = {"kind": "command", "patterns": [tool], "catches": [tool], "allows": ["ls"]}
        lines = [
            {"note": self.token("note")},
            {"note": self.token("note")},
            self.new(self.chance.choice(KEYS), self.layer()),
            {"op": "update", "rule": self.token("rule") + "."},
            {"op": "update", "check": check, "level": "constraint"},
            {"op": "update", "type": self.chance.choice(["fact", "rule"])},
            {"op": "update", "restore": True},
            {"op": "retire", "into": self.chance.choice(list(before) or [(0, key)])[1]},
            {"op": "retire", "into": self.chance.choice(KEYS)},
            self.chance.choice(
                [{"op": "retire", "delete": True}, {"op": "retire", "reason": "Old."}]
            ),
        ]
        if repo and self.chance.random() < 0.2:
            self.run(clone, "promote", key, "--to", "general", "--repo", repo)
        else:
            witness = self.new(f"c.w{next(self.numbers)}", None)
            plan = [{"key": key, "repo": repo} | self.chance.choice(lines), witness]
            self.run(clone, "apply", "-", stdin="\n".join(map(json.dumps, plan)))
            after = model.read(clone.kb)
            assert (None, witness["key"]) in after or after == before, "half a plan"
            if (None, witness["key"]) in after:
                clone.pitfalls("retire", witness["key"], "--general", "--delete")
        self.model.wrote(before, model.read(clone.kb))

    def settle(self, clone):
        """Keep one side of every conflict, as a person would."""
        while True:
            files = model.lesson_files(clone.kb)
            if not any("<<<<<<<" in file.read_text() for file in files):
                return
            clone.pitfalls("lint", code=1)
            ours = self.chance.random() < 0.5
            sides = model.read(clone.kb, not ours), model.read(clone.kb, ours)
            self.model.was_shown(*sides)
            for file in files:
                file.write_text(model.one_side(file.read_text(), ours))
            print(clone.kb.name, "keeps", "ours" if ours else "theirs")
            self.model.wrote(sides[0], model.read(clone.kb))
            self.run(clone, "lint", "--fix", may_be_killed=False)

    def sync(self, clone, *flags, **options):
        done = self.run(clone, "sync", *flags, **options)
        assert done.code != 2, done
        self.settle(clone)

    def push(self, clone):
        self.sync(clone, "--push")

    def propose(self, clone):
        assert self.run(clone, "propose").code != 2
        if self.chance.random() < 0.6:
            self.review(clone)

    def review(self, clone):
        reviewer = self.reviewer
        branch = clone.kb_git("config", "pitfalls.branch", code=None)
        self.git(reviewer, "fetch", "-q", "--prune")
        self.git(reviewer, "reset", "-q", "--hard", "origin/main")
        if not branch or not self.git(reviewer, "rev-parse", "-q", "--verify", f"origin/{branch}"):
            return
        if branch + reviewer.kb_git("rev-parse", f"origin/{branch}") in self.merged:
            return
        how = self.chance.choice(["merge", "squash", "rebase"])
        if how == "rebase":
            self.git(reviewer, "reset", "-q", "--hard", f"origin/{branch}")
            self.git(reviewer, "rebase", "origin/main")
        else:
            flag = "--squash" if how == "squash" else "--no-ff"
            self.git(reviewer, "merge", flag, "--no-commit", f"origin/{branch}")
        is_clean = not reviewer.kb_git("ls-files", "--unmerged")
        if not is_clean or reviewer.pitfalls("lint", "--fix", code=None).code:
            self.git(reviewer, "rebase", "--abort")  # the site shows a conflict
            return
        reviewer.commit("Lessons", cwd=reviewer.kb)
        self.merged.add(branch + reviewer.kb_git("rev-parse", f"origin/{branch}"))
        self.git(
            reviewer, "push", "-q", "origin", "main", *[f":{branch}"] * self.chance.randrange(2)
        )

    def pull(self, clone):
        self.commit(clone)
        how = self.chance.choice(["--rebase", "--no-rebase"])
        self.git(clone, "pull", "-q", how)
        for _ in range(STEPS):
            self.run(clone, "lint", "--fix", may_be_killed=False)
            self.settle(clone)
            if not (clone.kb / ".git/rebase-merge").exists():
                break
            self.git(clone, "add", "-A")
            self.git(clone, "rebase", "--continue")
        self.commit(clone)
        if self.chance.random() < 0.7:
            self.git(clone, "push", "-q")

    def commit(self, clone):
        self.git(clone, "add", "-A")
        self.git(clone, "commit", "-qm", "Lessons")

    def play(self):
        self.merged = set()
        steps = [self.write] * 7 + [self.sync, self.push, self.propose, self.review, self.pull]
        for _ in range(STEPS):
            clone = self.chance.choice(self.clones)
            self.chance.choice(steps)(clone)
            seen = model.notes(model.read(clone.kb))
            assert max(seen.values(), default=1) == 1, seen
        for clone in [*self.clones, *self.clones]:
            self.sync(clone, "--push", may_be_killed=False)
            if clone.kb_git("status", "--porcelain"):  # there was a conflict
                self.sync(clone, "--push", may_be_killed=False)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_or_doubled_and_all_clones_end_alike(world, seed):
    team = Team(world, seed)
    team.play()
    team.model.verify(model.read(world.kb))
    for clone in team.clones:
        assert clone.lessons() == world.lessons()
        assert not clone.kb_git("status", "--porcelain")
