"""A proposal, from `propose` to the `sync` after its review."""

import shutil

import pytest

from tests.world import BLOCKS

GH = """\
#!/bin/sh
echo "$*" >> "$0.calls"
case $2 in
list) cat "$0.url" 2>/dev/null || true ;;
create | edit) cat > "$0.body"; echo https://example.com/kb/pull/1 | tee "$0.url" ;;
esac
"""


def squash(reviewer, branch, reword=None, delete=True):
    reviewer.kb_git("pull", "-q")
    reviewer.kb_git("merge", "--squash", f"origin/{branch}")
    if reword:
        reviewer.pitfalls("update", reword, "--rule", "The reviewer's words.")
    reviewer.commit("Lessons", cwd=reviewer.kb)
    reviewer.kb_git("push", "-q", "origin", "main", *[f":{branch}"] * delete)


def propose(world):
    return world.pitfalls("propose", "--json").json["branch"]


def test_one_branch_and_one_request_are_kept_and_the_clone_stays(team):
    world, second = team
    (gh := world.write("bin/gh", GH, world.root)).chmod(0o755)
    world.env["PATH"] = f"{gh.parent}:{world.env['PATH']}"
    world.add("a.one", "One.")
    before = world.lessons(), world.kb_git("status", "--porcelain=2", "--branch")
    proposed = world.pitfalls("propose", "--json").json
    assert (world.lessons(), world.kb_git("status", "--porcelain=2", "--branch")) == before
    assert (proposed["url"], proposed["opened"]) == ("https://example.com/kb/pull/1", True)
    assert "| added | `a.one` | shop |" in gh.with_suffix(".body").read_text()
    second.add("a.two", "Two.")
    second.pitfalls("sync", "--push")
    world.add("a.three", "Three.")
    branch = propose(world)
    assert branch == proposed["branch"]
    assert world.kb_git("rev-parse", f"origin/{branch}^") == second.kb_git("rev-parse", "HEAD")
    shown = world.pitfalls("diff", "origin/main", f"origin/{branch}", "--json").json
    assert [change["key"] for change in shown["changes"]] == ["a.one", "a.three"]
    ask = f"pr list --state open --json url --jq .[].url --head {branch} --base main"
    create = f"pr create --title Lessons: added a.one --body-file - --head {branch} --base main"
    edit = "pr edit https://example.com/kb/pull/1 --title Lessons: 2 added --body-file -"
    assert gh.with_suffix(".calls").read_text().splitlines() == [ask, create, ask, edit]
    assert "`a.three`" in gh.with_suffix(".body").read_text()


def test_where_gh_cannot_open_the_request_the_link_is_printed(team):
    world, _ = team
    (gh := world.write("bin/gh", "#!/bin/sh\necho log in >&2; exit 4", world.root)).chmod(0o755)
    world.env["PATH"] = f"{gh.parent}:{world.env['PATH']}"
    assert "Nothing to propose" in world.pitfalls("propose").out
    world.kb_git("remote", "set-url", "origin", site := "git@example.com:team/kb.git")
    world.kb_git("config", f"url.{world.root}/remote.git.insteadOf", site)
    world.add("a.one", "One.")
    done = world.pitfalls("propose")
    assert "https://example.com/team/kb/compare/main...pitfalls/tester-" in done.out
    assert "log in" in done.err


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("delete", [False, True])
@pytest.mark.parametrize("reword", [None, "a.new", "a.old"])
def test_after_a_squash_nothing_is_pending_or_doubled(team, reword, delete, committed):
    world, reviewer = team
    world.add("a.old", "Old.")
    world.pitfalls("sync", "--push")
    world.apply(
        {"key": "a.new", "rule": "New."},
        {"key": "a.old", "op": "update", "rule": "My words."},
        {"key": "git.force-push"},
    )
    if committed:
        world.commit(cwd=world.kb)
    squash(reviewer, propose(world), reword, delete)
    world.pitfalls("sync")
    assert world.lessons() == reviewer.lessons() and not world.pending()
    assert world.show("git.force-push")["count"] == 2
    assert not world.kb_git("status", "--porcelain")


def test_what_was_written_after_proposing_stays_pending(team):
    world, reviewer = team
    world.add("a.new", "New.")
    branch = propose(world)
    world.add("a.new", "--tag", "later")
    squash(reviewer, branch, "a.new")
    propose(world)
    world.pitfalls("sync")
    entry = world.show("a.new")
    assert (entry["rule"], entry["count"], entry["tags"]) == ("The reviewer's words.", 2, ["later"])
    assert world.pending() == ["a.new"]


def test_proposing_again_keeps_what_the_reviewer_pushed_to_the_branch(team):
    world, reviewer = team
    world.add("a.new", "New.")
    branch = propose(world)
    reviewer.kb_git("fetch", "-q")
    reviewer.kb_git("switch", "-q", branch)
    reviewer.pitfalls("update", "a.new", "--rule", "The reviewer's words.")
    reviewer.commit(cwd=reviewer.kb)
    reviewer.kb_git("push", "-q")
    reviewer.kb_git("switch", "-q", "main")
    for key in "a.more", "a.still-more":
        world.add(key, f"The rule of {key}.")
        propose(world)
    squash(reviewer, branch)
    world.pitfalls("sync")
    assert world.show("a.new")["rule"] == "The reviewer's words."
    assert len(world.keys()) == 4 and not world.pending()


def test_a_rejected_change_stays_until_it_is_discarded(team):
    world, reviewer = team
    world.apply({"key": "a.kept", "rule": "Kept."}, {"key": "a.rejected", "rule": "No."})
    reviewer.kb_git("push", "-q", "origin", f":{propose(world)}")
    reviewer.add("b.other", "Other.")
    reviewer.pitfalls("sync", "--push")
    world.pitfalls("sync")
    assert world.pending() == ["a.kept", "a.rejected"]
    world.pitfalls("sync", "--discard", "a.rejected")
    assert world.pending() == ["a.kept"]


def test_a_colleagues_change_to_the_same_lesson_is_not_taken_for_a_review(team):
    world, second = team
    for clone, words in (world, "Mine."), (second, "Theirs."):
        clone.pitfalls("update", "git.force-push", "--general", "--rule", words, *BLOCKS)
    propose(world)
    second.pitfalls("sync", "--push")
    for _ in range(2):
        (conflict,) = world.pitfalls("sync", "--json", code=1).json["conflicts"]
        assert (conflict["yours"]["rule"], conflict["theirs"]["rule"]) == ("Mine.", "Theirs.")


@pytest.mark.parametrize("on_purpose", [True, False])
def test_undoing_a_merged_change_is_pending_but_resetting_the_files_is_not(team, on_purpose):
    world, reviewer = team
    world.pitfalls("retire", "git.force-push", "--general", "--reason", "Old.")
    world.add("git.new", "New.", "--general")
    squash(reviewer, propose(world))
    if on_purpose:
        world.pitfalls("update", "git.force-push", "--general", "--restore")
        world.pitfalls("retire", "git.new", "--general", "--delete")
    else:
        world.kb_git("restore", ".")
    shutil.rmtree(world.kb / ".pitfalls")
    world.pitfalls("sync")
    assert world.keys() == ["git.force-push" if on_purpose else "git.new"]
    assert len(world.pending()) == 2 * on_purpose


def test_what_a_colleague_changed_before_the_proposal_is_not_undone_after_it(team):
    world, second = team
    second.pitfalls("update", "git.force-push", "--general", "--why", "It lost a day.")
    second.pitfalls("sync", "--push")
    world.pitfalls("update", "git.force-push", "--general", "--tag", "push")
    squash(second, propose(world))
    world.pitfalls("update", "git.force-push", "--general", *BLOCKS)
    world.pitfalls("sync")
    assert world.show("git.force-push")["why"] == "It lost a day."


def test_what_a_colleague_undid_after_the_squash_stays_undone(team):
    world, second = team
    world.pitfalls("retire", "git.force-push", "--general", "--reason", "Old.")
    world.add("a.new", "New.")
    squash(second, propose(world))
    second.pitfalls("update", "git.force-push", "--general", "--restore")
    second.pitfalls("retire", "a.new", "--delete")
    second.pitfalls("sync", "--push")
    world.pitfalls("sync")
    assert world.keys() == ["git.force-push"] and not world.pending()


def test_a_proposal_of_the_last_release_is_known_by_its_ref_alone(team):
    world, reviewer = team
    world.add("a.new", "New.")
    squash(reviewer, propose(world), "a.new")
    shutil.rmtree(world.kb / ".git/pitfalls")
    world.pitfalls("sync")
    assert world.lessons() == reviewer.lessons() and not world.kb_git(
        "for-each-ref", "refs/pitfalls"
    )


def test_a_fork_takes_the_branch_and_the_request_goes_to_the_team(team):
    world, _ = team
    script = '#!/bin/sh\necho "$GH_REPO $*" >> "$0.calls"'
    (gh := world.write("bin/gh", script, world.root)).chmod(0o755)
    world.env["PATH"] = f"{gh.parent}:{world.env['PATH']}"
    world.git("clone", "-q", "--bare", world.root / "remote.git", world.root / "fork.git")
    world.kb_git("remote", "rename", "origin", "upstream")
    world.kb_git("remote", "add", "origin", "unset")
    world.kb_git("config", "remote.pushDefault", "origin")
    for name, owner, folder in ("upstream", "team", "remote"), ("origin", "me", "fork"):
        world.kb_git("remote", "set-url", name, url := f"git@github.com:{owner}/kb.git")
        world.kb_git("config", f"url.{world.root}/{folder}.git.insteadOf", url)
    world.add("a.one", "One.")
    branch = propose(world)
    assert branch in world.kb_git("ls-remote", "origin")
    assert branch not in world.kb_git("ls-remote", "upstream")
    create = gh.with_suffix(".calls").read_text().splitlines()[-1]
    assert create.startswith("github.com/team/kb pr create") and f"--head me:{branch}" in create
