"""Random histories of a team: every write, every way to exchange, kills, and lost state.

model.py judges the result. `SEEDS=200 make test-slow` plays more histories. Each command is
printed, so that the output of a failed test shows the history that led to it.
"""

import json
import os
import random
import shutil
from itertools import count

import pytest

from tests.team import model
from tests.team.company import follow

SEEDS = range(int(os.environ.get("SEEDS", "4")))
STEPS = 30
KEYS = "a.one", "a.two", "a.three", "b.one", "b.two"


def run_git(clone, *args):
    """Run Git in a clone, and return whether it succeeded."""
    result = clone.run("git", *args, cwd=clone.kb, code=None, env={"GIT_EDITOR": "true"})
    print(clone.kb.name, "git", *args, "->", result.code, result.text)
    return result.code == 0


def commit_everything(clone):
    run_git(clone, "add", "-A")
    run_git(clone, "commit", "-qm", "Lessons")


def has_conflict_markers(clone):
    return any("<<<<<<<" in file.read_text() for file in model.list_lesson_files(clone.kb))


class Team:
    """Three people and a reviewer, who act at random."""

    def __init__(self, world, seed):
        self.random = random.Random(seed)
        self.numbers = count()
        self.model = model.Model()
        self.merged_proposals = set()

        first_lessons = [self.make_lesson(key, self.choose_repo()) for key in KEYS[:4]]
        world.apply(*first_lessons)
        world.publish()
        self.model.record_tokens(model.read_lessons(world.kb))

        second = world.colleague("second")
        third = world.colleague("third")
        self.clones = [world, second, third]
        self.reviewer = world.colleague("reviewer")

        # A sync registers the merge driver. The third clone starts without one.
        second.pitfalls("sync")
        self.reviewer.pitfalls("sync")

    def play(self):
        """Take random steps, and then let everybody sync until all have everything."""
        exchanges = [self.sync, self.push, self.propose, self.review, self.pull]
        steps = [self.write] * 7 + exchanges
        for _ in range(STEPS):
            clone = self.random.choice(self.clones)
            step = self.random.choice(steps)
            step(clone)
            model.assert_no_sighting_is_doubled(model.read_lessons(clone.kb))

        # In the first round everybody pushes, and in the second they get what the others pushed.
        for clone in self.clones * 2:
            self.sync(clone, "--push", may_be_killed=False)
            had_conflict = clone.kb_git("status", "--porcelain")
            if had_conflict:
                self.sync(clone, "--push", may_be_killed=False)

    def make_token(self, kind):
        return f"{kind}{next(self.numbers)}"

    def choose_repo(self):
        return self.random.choice([None, "shop"])

    def make_lesson(self, key, repo):
        return {
            "key": key,
            "repo": repo,
            "rule": self.make_token("rule") + ".",
            "note": self.make_token("note"),
        }

    def run_pitfalls(self, clone, *args, may_be_killed=True, **options):
        """Run the command. At times it is killed midway, or its local state is deleted after it."""
        if may_be_killed and self.random.random() < 0.15:
            # KILL_AT counts renames, deletions and programs started, of which a write has few.
            moments = 8 if args[0] in ("apply", "promote") else 120
            options["env"] = {"KILL_AT": self.random.randrange(moments)}
        result = clone.pitfalls(*args, code=None, **options)
        print(clone.kb.name, *args, options, "->", result.code, result.text)

        if self.random.random() < 0.2:
            shutil.rmtree(clone.kb / ".pitfalls", ignore_errors=True)
        was_killed = result.code < 0
        if was_killed:
            clone.pitfalls("list")  # The next command recovers from an interrupted write.
        return result

    def write(self, clone):
        """Make a random change to a random lesson."""
        before = model.read_lessons(clone.kb)
        lesson_ids = list(before) or [(None, KEYS[0])]
        repo, key = self.random.choice(lesson_ids)
        edits = self.make_edits(lesson_ids)

        if repo and self.random.random() < 0.2:
            self.run_pitfalls(clone, "promote", key, "--to", "general", "--repo", repo)
        else:
            edit = {"key": key, "repo": repo} | self.random.choice(edits)
            self.apply_atomically(clone, edit, before)
        self.model.record_write(before, model.read_lessons(clone.kb))

    def make_edits(self, lesson_ids):
        """Return lines for `pitfalls apply` to choose from. A sighting is there twice."""
        tool = self.make_token("tool")
        check = {"kind": "command", "patterns": [tool], "catches": [tool], "allows": ["ls"]}
        existing_keys = [key for _, key in lesson_ids]
        removals = [{"op": "retire", "delete": True}, {"op": "retire", "reason": "Old."}]
        return [
            {"note": self.make_token("note")},
            {"note": self.make_token("note")},
            self.make_lesson(self.random.choice(KEYS), self.choose_repo()),
            {"op": "update", "rule": self.make_token("rule") + "."},
            {"op": "update", "check": check, "level": "constraint"},
            {"op": "update", "type": self.random.choice(["fact", "rule"])},
            {"op": "update", "restore": True},
            {"op": "retire", "into": self.random.choice(existing_keys)},
            {"op": "retire", "into": self.random.choice(KEYS)},
            self.random.choice(removals),
        ]

    def apply_atomically(self, clone, edit, before):
        """Apply an edit along with a marker lesson, which shows whether the whole plan ran."""
        marker = self.make_lesson(f"c.w{next(self.numbers)}", None)
        plan = f"{json.dumps(edit)}\n{json.dumps(marker)}"
        self.run_pitfalls(clone, "apply", "-", stdin=plan)

        after = model.read_lessons(clone.kb)
        if (None, marker["key"]) in after:
            clone.pitfalls("retire", marker["key"], "--general", "--delete")
        else:
            assert after == before, "only half of the plan was applied"

    def resolve_conflicts(self, clone):
        """Keep one side of every conflict, as a person would."""
        while has_conflict_markers(clone):
            clone.pitfalls("lint", code=1)
            kept_side = "ours" if self.random.random() < 0.5 else "theirs"
            dropped_side = "theirs" if kept_side == "ours" else "ours"
            kept = model.read_lessons(clone.kb, kept_side)
            dropped = model.read_lessons(clone.kb, dropped_side)
            self.model.record_conflict(kept, dropped)

            for file in model.list_lesson_files(clone.kb):
                file.write_text(model.resolve_conflicts(file.read_text(), kept_side))
            print(clone.kb.name, "keeps", kept_side)
            self.model.record_write(dropped, model.read_lessons(clone.kb))
            self.run_pitfalls(clone, "lint", "--fix", may_be_killed=False)

    def sync(self, clone, *flags, **options):
        result = self.run_pitfalls(clone, "sync", *flags, **options)
        assert result.code != 2, result  # It may conflict or be killed, but not be refused.
        self.resolve_conflicts(clone)

    def push(self, clone):
        self.sync(clone, "--push")

    def propose(self, clone):
        result = self.run_pitfalls(clone, "propose")
        assert result.code != 2, result
        if self.random.random() < 0.6:
            self.review(clone)

    def review(self, clone):
        """Merge a clone's open proposal, if it has one, in any of the ways that a site offers."""
        reviewer = self.reviewer
        branch = clone.kb_git("config", "pitfalls.branch", code=None)
        remote_branch = f"origin/{branch}"
        run_git(reviewer, "fetch", "-q", "--prune")
        run_git(reviewer, "reset", "-q", "--hard", "origin/main")
        if not branch or not run_git(reviewer, "rev-parse", "-q", "--verify", remote_branch):
            return
        proposal = branch, reviewer.kb_git("rev-parse", remote_branch)
        if proposal in self.merged_proposals:
            return

        method = self.random.choice(["merge", "squash", "rebase"])
        if method == "rebase":
            run_git(reviewer, "reset", "-q", "--hard", remote_branch)
            run_git(reviewer, "rebase", "origin/main")
        else:
            flag = "--squash" if method == "squash" else "--no-ff"
            run_git(reviewer, "merge", flag, "--no-commit", remote_branch)

        has_conflict = reviewer.kb_git("ls-files", "--unmerged")
        if has_conflict or reviewer.pitfalls("lint", "--fix", code=None).code != 0:
            # A site would show the conflict and leave the proposal open.
            run_git(reviewer, "rebase", "--abort")
            return

        reviewer.commit("Lessons", cwd=reviewer.kb)
        self.merged_proposals.add(proposal)
        refspecs = ["main"]
        deletes_branch = self.random.choice([False, True])
        if deletes_branch:
            refspecs.append(f":{branch}")
        run_git(reviewer, "push", "-q", "origin", *refspecs)

    def pull(self, clone):
        """Exchange lessons with plain Git."""
        commit_everything(clone)
        pull_flag = self.random.choice(["--rebase", "--no-rebase"])
        run_git(clone, "pull", "-q", pull_flag)

        # A rebase may stop at each commit, and a history has no more commits than steps.
        for _ in range(STEPS):
            self.run_pitfalls(clone, "lint", "--fix", may_be_killed=False)
            self.resolve_conflicts(clone)
            if not (clone.kb / ".git/rebase-merge").exists():
                break
            run_git(clone, "add", "-A")
            run_git(clone, "rebase", "--continue")

        commit_everything(clone)
        if self.random.random() < 0.7:
            run_git(clone, "push", "-q")


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_or_doubled_and_all_clones_end_alike(world, seed):
    team = Team(world, seed)

    team.play()

    team.model.verify(model.read_lessons(world.kb))
    for clone in team.clones:
        assert clone.lessons() == world.lessons()
        assert not clone.kb_git("status", "--porcelain")


class Company(Team):
    """Three projects that follow a team, and a reviewer there."""

    def __init__(self, world, seed):
        self.random = random.Random(seed)
        self.numbers = count()
        self.model = model.Model()

        world.apply(*(self.make_lesson(key, None) for key in KEYS[:4]))
        world.publish()
        self.model.record_tokens(model.read_lessons(world.kb))
        self.reviewer = world
        self.clones = [follow(world, name) for name in ("shop", "pay", "blog")]

    def choose_repo(self):
        return None

    def make_edits(self, lesson_ids):
        """Deleting does not travel."""
        return [edit for edit in super().make_edits(lesson_ids) if "delete" not in edit]

    def sync(self, clone, *flags, **options):
        before = model.read_lessons(clone.kb)
        result = self.run_pitfalls(clone, "sync", *flags, **options)
        assert result.code != 2, result
        self.resolve_conflicts(clone)

        after = model.read_lessons(clone.kb)
        assert model.count_notes(after) == model.count_notes(before)
        if "replace yours" in result.out or result.code < 0:
            # The project was shown its wording, which gave way to the one that was merged.
            lost = model.collect_active_tokens(before) - model.collect_active_tokens(after)
            self.model.removed_tokens |= lost

    def review(self, clone):
        """Squash any open proposal that has no conflict."""
        reviewer = self.reviewer
        run_git(reviewer, "fetch", "-q", "--prune")
        run_git(reviewer, "reset", "-q", "--hard", "origin/main")
        branches = reviewer.kb_git("branch", "-r", "--list", "origin/pitfalls/*").split()
        if not branches:
            return
        branch = self.random.choice(branches)
        is_merged = run_git(reviewer, "merge", "--squash", branch)
        if is_merged and reviewer.pitfalls("lint", "--fix", code=None).code == 0:
            reviewer.commit("Lessons", cwd=reviewer.kb)
            run_git(reviewer, "push", "-q", "origin", "main", f":{branch.removeprefix('origin/')}")

    def pull(self, clone):
        commit_everything(clone)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_projects_that_follow_a_team_lose_nothing_and_end_alike(world, seed):
    company = Company(world, seed)

    company.play()

    world.kb_git("fetch", "-q")
    world.kb_git("reset", "-q", "--hard", "origin/main")
    team_view = model.read_lessons(world.kb)
    assert set(model.count_notes(team_view)) <= {"note1", "note3", "note5", "note7"}
    all_notes = {token for token in company.model.lessons_by_token if token.startswith("note")}
    company.model.removed_tokens |= all_notes
    company.model.verify(team_view)
    for project in company.clones:
        tokens = model.collect_active_tokens(model.read_lessons(project.kb))
        assert tokens == model.collect_active_tokens(team_view)
        assert project.pending() == []
        project.pitfalls("lint")
