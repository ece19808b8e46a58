"""`sync` against real bare repositories."""

import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.world import BLOCKS, NPM, TOKEN


def test_pending_changes_survive_a_sync(team):
    first, second = team
    for clone in team:
        clone.add("git.force-push", "--general")
    first.add("deps.bun", "Use bun.")
    first.pitfalls("sync", "--push")
    second.add("db.backup", "Back up first.")
    assert "added deps.bun in repo shop" in second.pitfalls("sync").out
    assert second.pending() == ["git.force-push", "db.backup"]
    assert second.show("git.force-push")["count"] == 3
    assert second.kb_git("rev-parse", "HEAD") == first.kb_git("rev-parse", "HEAD")
    second.pitfalls("lint")


def test_two_rewordings_stop_on_that_lesson_alone(team):
    first, second = team
    first.add("git.npm", "Use bun.", "--general", *NPM, *BLOCKS)
    for clone, words in (first, "Use a lease."), (second, "Ask first."):
        clone.pitfalls("update", "git.force-push", "--general", "--rule", words)
    first.pitfalls("sync", "--push")
    remote = first.kb_git("ls-remote")
    for verb in ["propose"], ["sync", "--push"]:
        said = second.pitfalls(*verb, code=1).out
        assert all(part in said for part in ("git.force-push", "Use a lease.", "Ask first."))
    assert first.kb_git("ls-remote") == remote
    assert "git.npm" in second.pitfalls("check", "--command", "npm i", code=1).out
    assert second.pitfalls("sync", "--push", code=None).code in (1, 2)
    assert first.kb_git("ls-remote") == remote
    second.pitfalls("sync", "--discard", "git.force-push")
    assert second.lessons() == first.lessons() and not second.pending()


def test_discard_drops_just_that_change_even_if_it_was_committed(team):
    world, _ = team
    world.apply({"key": "a.kept", "rule": "Kept."}, {"key": "a.rejected", "rule": "No."})
    world.commit(cwd=world.kb)
    assert "a.rejected" in world.pitfalls("sync", "--discard", "a.rejectd", code=2).err
    world.pitfalls("sync", "--discard", "a.rejected")
    world.pitfalls("sync")
    assert world.pending() == ["a.kept"]
    world.pitfalls("lint")


def test_other_files_of_the_knowledge_base_come_along_and_edits_to_them_are_safe(team):
    first, second = team
    first.write("SKILL.md", (first.kb / "SKILL.md").read_text() + "Newer.\n", first.kb)
    first.commit(cwd=first.kb)
    first.pitfalls("sync", "--push")
    mine = second.write("SKILL.md", "team-pitfalls, my way", second.kb)
    assert "SKILL.md" in second.pitfalls("sync", code=2).err
    assert mine.read_text() == "team-pitfalls, my way"
    second.kb_git("restore", "SKILL.md")
    second.pitfalls("sync")
    assert mine.read_text().endswith("Newer.\n") and not second.kb_git("status", "--porcelain")


def test_inside_a_larger_repository_only_its_own_files_move(world):
    def clone_at(project):
        kb = project / "tools/lessons"
        return replace(world, kb=kb, project=project, env=world.env | {"PITFALLS_KB": str(kb)})

    first = clone_at(world.project)
    first.pitfalls("init", first.kb)
    first.write("app.py", "one")
    first.commit()
    world.git("init", "-q", "--bare", remote := world.root / "up/shop.git")
    first.git("remote", "add", "origin", remote)
    first.git("push", "-qu", "origin", "main")
    world.git("clone", "-q", remote, world.root / "other")
    second = clone_at(world.root / "other")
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
    assert second.keys() == ["a.first", "a.second"] and not second.pending()
    assert (second.project / "app.py").read_text() == "one"
    assert second.git("status", "--porcelain") == "A  staged.py"
    assert not {"staged.py", "unpushed.py"} & set(second.git("ls-tree", "origin/main").split())
    second.commit()
    second.git("pull", "-q", "--no-rebase", "--no-edit")
    assert second.show("a.second")["count"] == 1
    second.pitfalls("lint")


def rejecting(world):
    world.write("remote.git/hooks/pre-receive", "#!/bin/sh\nexit 1\n", world.root).chmod(0o755)


def merging(world):
    world.write(".git/MERGE_HEAD", world.kb_git("rev-parse", "HEAD"), world.kb)


def leaking(world):
    world.edit("git.md", "Never force-push.", f"Push with {TOKEN}.")


@pytest.mark.parametrize("verb", [["sync", "--push"], ["propose"]])
@pytest.mark.parametrize(
    ("harm", "way_out"),
    [
        (lambda world: world.kb_git("remote", "remove", "origin"), "git remote add"),
        (lambda world: world.kb_git("remote", "set-url", "origin", "../gone"), "git remote -v"),
        (lambda world: world.kb_git("switch", "--detach"), "git switch"),
        (merging, "git merge --abort"),
        (rejecting, "branch"),
        (leaking, "Nothing was pushed"),
    ],
)
def test_trouble_gets_a_way_out_and_changes_nothing(team, verb, harm, way_out):
    world, second = team
    second.add("a.theirs", "Theirs.")
    second.pitfalls("sync", "--push")
    world.add("a.mine", "Mine.")
    harm(world)
    before = world.lessons(), world.kb_git("rev-parse", "HEAD")
    assert way_out in world.pitfalls(*verb, code=2).err
    assert (world.lessons(), world.kb_git("rev-parse", "HEAD")) == before


@pytest.mark.parametrize(("helper", "is_asked"), [("GIT_ASKPASS", True), ("SSH_ASKPASS", False)])
def test_with_no_terminal_only_gits_own_helper_is_asked_for_credentials(world, helper, is_asked):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    asks = world.write("ask", '#!/bin/sh\ntouch "$0.asked"\n', world.root)
    asks.chmod(0o755)
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        world.kb_git("remote", "add", "origin", f"http://127.0.0.1:{server.server_port}/kb.git")
        said = world.pitfalls("sync", env={helper: asks}, code=2).err
        server.shutdown()
    assert "credentials" in said and asks.with_suffix(".asked").exists() == is_asked


def test_a_sighting_follows_its_lesson_into_the_one_it_was_merged_with(team):
    first, second = team
    first.add("git.lease", "Use a lease.")
    first.pitfalls("sync", "--push")
    second.pitfalls("sync")
    first.pitfalls("retire", "git.lease", "--into", "git.force-push")
    first.pitfalls("sync", "--push")
    second.add("git.lease")
    second.pitfalls("sync", "--push")
    first.pitfalls("sync")
    assert [first.show(key)["count"] for key in ("git.force-push", "git.lease")] == [3, 0]
