"""`sync` against real bare repositories."""

import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.team.helpers import copy_team, use_knowledge_base, write_script
from tests.world import BLOCKS, NPM, TOKEN


def test_pending_changes_survive_a_sync(team):
    first, second = team
    first.add("git.force-push", "--general")
    first.add("deps.bun", "Use bun.")
    first.pitfalls("sync", "--push")
    second.add("git.force-push", "--general")
    second.add("db.backup", "Back up first.")

    result = second.pitfalls("sync")

    assert "added deps.bun in repo shop" in result.out
    assert second.pending() == ["git.force-push", "db.backup"]
    assert second.show("git.force-push")["count"] == 3
    assert second.kb_git("rev-parse", "HEAD") == first.kb_git("rev-parse", "HEAD")
    second.pitfalls("lint")


def test_two_rewordings_conflict_and_stop_the_push_but_other_lessons_still_arrive(team):
    first, second = team
    first.add("git.npm", "Use bun.", "--general", *NPM, *BLOCKS)
    first.pitfalls("update", "git.force-push", "--general", "--rule", "Use a lease.")
    second.pitfalls("update", "git.force-push", "--general", "--rule", "Ask first.")
    first.pitfalls("sync", "--push")
    remote_refs = first.kb_git("ls-remote")

    for command in ["propose"], ["sync", "--push"]:
        output = second.pitfalls(*command, code=1).out
        assert "git.force-push" in output
        assert "Use a lease." in output
        assert "Ask first." in output
    assert first.kb_git("ls-remote") == remote_refs
    assert "git.npm" in second.pitfalls("check", "--command", "npm i", code=1).out

    # Trying again does not push the unresolved conflict.
    assert second.pitfalls("sync", "--push", code=None).code in (1, 2)
    assert first.kb_git("ls-remote") == remote_refs

    second.pitfalls("sync", "--discard", "git.force-push")
    assert second.lessons() == first.lessons()
    assert not second.pending()


def test_discard_drops_only_the_named_change_even_if_it_was_committed(team):
    clone, _ = team
    clone.apply({"key": "a.kept", "rule": "Kept."}, {"key": "a.rejected", "rule": "No."})
    clone.commit(cwd=clone.kb)

    mistyped = clone.pitfalls("sync", "--discard", "a.rejectd", code=2)
    assert "a.rejected" in mistyped.err

    clone.pitfalls("sync", "--discard", "a.rejected")
    clone.pitfalls("sync")
    assert clone.pending() == ["a.kept"]
    clone.pitfalls("lint")


def test_sync_updates_files_other_than_lessons_but_never_overwrites_an_edit_to_one(team):
    first, second = team
    skill_text = (first.kb / "SKILL.md").read_text()
    first.write("SKILL.md", skill_text + "Newer.\n", first.kb)
    first.commit(cwd=first.kb)
    first.pitfalls("sync", "--push")

    skill_file = second.write("SKILL.md", "team-pitfalls, my way", second.kb)
    assert "SKILL.md" in second.pitfalls("sync", code=2).err
    assert skill_file.read_text() == "team-pitfalls, my way"

    second.kb_git("restore", "SKILL.md")
    second.pitfalls("sync")
    assert skill_file.read_text().endswith("Newer.\n")
    assert not second.kb_git("status", "--porcelain")


def use_lessons_inside(world, project):
    """Return a world that works in `project`, whose knowledge base is a folder of that project."""
    return use_knowledge_base(replace(world, project=project), project / "tools/lessons")


def test_inside_a_larger_repository_sync_moves_only_the_knowledge_bases_files(world):
    remote = world.root / "up/shop.git"
    world.git("init", "-q", "--bare", remote)
    first = use_lessons_inside(world, world.project)
    first.pitfalls("init", first.kb)
    first.write("app.py", "one")
    first.commit()
    first.git("remote", "add", "origin", remote)
    first.git("push", "-qu", "origin", "main")
    world.git("clone", "-q", remote, world.root / "other")
    second = use_lessons_inside(world, world.root / "other")

    # Both people change code as well as lessons.
    first.write("app.py", "two")
    first.add("a.first", "First.")
    first.commit()
    first.git("push", "-q")
    second.write("unpushed.py", "mine")
    second.commit()
    second.write("staged.py", "mine")
    second.git("add", "staged.py")
    second.add("a.second", "Second.")

    second.pitfalls("sync", "--push")

    assert second.keys() == ["a.first", "a.second"]
    assert not second.pending()
    assert (second.project / "app.py").read_text() == "one"
    assert second.git("status", "--porcelain") == "A  staged.py"
    pushed_files = second.git("ls-tree", "origin/main").split()
    assert "staged.py" not in pushed_files
    assert "unpushed.py" not in pushed_files

    # A later pull of the whole project must not count the synced lesson again.
    second.commit()
    second.git("pull", "-q", "--no-rebase", "--no-edit")
    assert second.show("a.second")["count"] == 1
    second.pitfalls("lint")


@pytest.fixture(scope="module")
def diverged_team(team_template, tmp_path_factory):
    """A team to copy, whose first clone has one lesson to push and another to pull."""
    clone, colleague = copy_team(team_template, tmp_path_factory.mktemp("diverged"))
    colleague.add("a.theirs", "Theirs.")
    colleague.pitfalls("sync", "--push")
    clone.add("a.mine", "Mine.")
    return clone, colleague


def remove_the_remote(clone):
    clone.kb_git("remote", "remove", "origin")


def point_the_remote_at_nothing(clone):
    clone.kb_git("remote", "set-url", "origin", "../gone")


def detach_head(clone):
    clone.kb_git("switch", "--detach")


def leave_a_merge_unfinished(clone):
    clone.write(".git/MERGE_HEAD", clone.kb_git("rev-parse", "HEAD"), clone.kb)


def make_the_remote_reject_pushes(clone):
    write_script(clone, "remote.git/hooks/pre-receive", "#!/bin/sh\nexit 1\n")


def put_a_secret_in_a_lesson(clone):
    clone.edit("git.md", "Never force-push.", f"Push with {TOKEN}.")


@pytest.mark.parametrize("command", [["sync", "--push"], ["propose"]], ids=["sync", "propose"])
@pytest.mark.parametrize(
    ("cause_problem", "advice"),
    [
        (remove_the_remote, "git remote add"),
        (point_the_remote_at_nothing, "git remote -v"),
        (detach_head, "git switch"),
        (leave_a_merge_unfinished, "git merge --abort"),
        (make_the_remote_reject_pushes, "branch"),
        (put_a_secret_in_a_lesson, "Nothing was pushed"),
    ],
)
def test_a_push_that_cannot_be_made_gives_advice_and_changes_nothing(
    diverged_team, tmp_path, command, cause_problem, advice
):
    clone, _ = copy_team(diverged_team, tmp_path)
    cause_problem(clone)
    lessons_before = clone.lessons()
    head_before = clone.kb_git("rev-parse", "HEAD")

    refusal = clone.pitfalls(*command, code=2)

    assert advice in refusal.err
    assert clone.lessons() == lessons_before
    assert clone.kb_git("rev-parse", "HEAD") == head_before


class PasswordRequired(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()


@pytest.mark.parametrize(("variable", "is_asked"), [("GIT_ASKPASS", True), ("SSH_ASKPASS", False)])
def test_with_no_terminal_only_gits_own_helper_is_asked_for_credentials(world, variable, is_asked):
    askpass = write_script(world, "ask", '#!/bin/sh\ntouch "$0.asked"\n')

    with HTTPServer(("127.0.0.1", 0), PasswordRequired) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        world.kb_git("remote", "add", "origin", f"http://127.0.0.1:{server.server_port}/kb.git")
        refusal = world.pitfalls("sync", env={variable: askpass}, code=2)
        server.shutdown()

    assert "credentials" in refusal.err
    assert askpass.with_suffix(".asked").exists() == is_asked


def test_a_sighting_of_a_lesson_that_was_merged_away_counts_for_its_successor(team):
    first, second = team
    first.add("git.lease", "Use a lease.")
    first.pitfalls("sync", "--push")
    second.pitfalls("sync")

    first.pitfalls("retire", "git.lease", "--into", "git.force-push")
    first.pitfalls("sync", "--push")
    second.add("git.lease")
    second.pitfalls("sync", "--push")
    first.pitfalls("sync")

    assert first.show("git.force-push")["count"] == 3
    assert first.show("git.lease")["count"] == 0
