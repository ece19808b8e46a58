"""What `sync` does once a proposal has been merged or rejected."""

import shutil

import pytest

from tests.team.helpers import propose, squash
from tests.world import BLOCKS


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
