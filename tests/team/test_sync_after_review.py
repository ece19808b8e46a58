"""What `sync` does once a proposal has been merged or rejected.

After a squash merge, Git does not record which branch was merged. So `sync` has to recognise the
author's changes itself, or they would stay pending or be counted twice.
"""

import shutil

import pytest

from tests.team.helpers import copy_team, propose, squash_merge
from tests.world import BLOCKS


@pytest.fixture(scope="module", params=["uncommitted", "committed"])
def open_proposal(request, team_template, tmp_path_factory):
    """A team to copy, and the branch that proposes a new lesson, a rewording and a sighting."""
    author, reviewer = copy_team(team_template, tmp_path_factory.mktemp("proposal"))
    author.add("a.old", "Old.")
    author.pitfalls("sync", "--push")

    author.apply(
        {"key": "a.new", "rule": "New."},
        {"key": "a.old", "op": "update", "rule": "My words."},
        {"key": "git.force-push"},
    )
    if request.param == "committed":
        author.commit(cwd=author.kb)
    return (author, reviewer), propose(author)


@pytest.mark.parametrize("delete_branch", [False, True], ids=["branch kept", "branch deleted"])
@pytest.mark.parametrize("reworded_key", [None, "a.new", "a.old"])
def test_after_a_squash_nothing_is_pending_or_doubled(
    open_proposal, tmp_path, reworded_key, delete_branch
):
    proposing_team, branch = open_proposal
    author, reviewer = copy_team(proposing_team, tmp_path)
    squash_merge(reviewer, branch, reworded_key, delete_branch)

    author.pitfalls("sync")

    assert author.lessons() == reviewer.lessons()
    assert not author.pending()
    assert author.show("git.force-push")["count"] == 2
    assert not author.kb_git("status", "--porcelain")


def test_what_was_written_after_proposing_stays_pending(team):
    author, reviewer = team
    author.add("a.new", "New.")
    branch = propose(author)
    author.add("a.new", "--tag", "later")
    squash_merge(reviewer, branch, reworded_key="a.new")

    propose(author)
    author.pitfalls("sync")

    lesson = author.show("a.new")
    assert lesson["rule"] == "The reviewer's words."
    assert lesson["count"] == 2
    assert lesson["tags"] == ["later"]
    assert author.pending() == ["a.new"]


def test_proposing_again_keeps_what_the_reviewer_pushed_to_the_branch(team):
    author, reviewer = team
    author.add("a.new", "New.")
    branch = propose(author)

    reviewer.kb_git("fetch", "-q")
    reviewer.kb_git("switch", "-q", branch)
    reviewer.pitfalls("update", "a.new", "--rule", "The reviewer's words.")
    reviewer.commit(cwd=reviewer.kb)
    reviewer.kb_git("push", "-q")
    reviewer.kb_git("switch", "-q", "main")

    for key in "a.more", "a.still-more":
        author.add(key, f"The rule of {key}.")
        propose(author)
    squash_merge(reviewer, branch)
    author.pitfalls("sync")

    assert author.show("a.new")["rule"] == "The reviewer's words."
    assert len(author.keys()) == 4
    assert not author.pending()


def test_a_rejected_change_stays_pending_until_it_is_discarded(team):
    author, reviewer = team
    author.apply({"key": "a.kept", "rule": "Kept."}, {"key": "a.rejected", "rule": "No."})
    branch = propose(author)

    # The reviewer deletes the branch without merging it, and the team moves on.
    reviewer.kb_git("push", "-q", "origin", f":{branch}")
    reviewer.add("b.other", "Other.")
    reviewer.pitfalls("sync", "--push")

    author.pitfalls("sync")
    assert author.pending() == ["a.kept", "a.rejected"]

    author.pitfalls("sync", "--discard", "a.rejected")
    assert author.pending() == ["a.kept"]


def test_a_colleagues_change_to_the_same_lesson_is_a_conflict_and_not_a_review(team):
    author, colleague = team
    author.pitfalls("update", "git.force-push", "--general", "--rule", "Mine.", *BLOCKS)
    colleague.pitfalls("update", "git.force-push", "--general", "--rule", "Theirs.", *BLOCKS)
    propose(author)
    colleague.pitfalls("sync", "--push")

    # A second sync must still report the conflict.
    for _ in range(2):
        (conflict,) = author.pitfalls("sync", "--json", code=1).json["conflicts"]
        assert conflict["yours"]["rule"] == "Mine."
        assert conflict["theirs"]["rule"] == "Theirs."


@pytest.fixture
def author_of_merged_proposal(team):
    """A clone that has not synced since its retirement of one lesson and a new one were merged."""
    author, reviewer = team
    author.pitfalls("retire", "git.force-push", "--general", "--reason", "Old.")
    author.add("git.new", "New.", "--general")
    squash_merge(reviewer, propose(author))
    return author


def test_undoing_merged_changes_with_commands_is_pending(author_of_merged_proposal):
    author = author_of_merged_proposal
    author.pitfalls("update", "git.force-push", "--general", "--restore")
    author.pitfalls("retire", "git.new", "--general", "--delete")
    shutil.rmtree(author.kb / ".pitfalls")  # The result must not depend on this disposable folder.

    author.pitfalls("sync")

    assert author.keys() == ["git.force-push"]
    assert len(author.pending()) == 2


def test_resetting_the_files_with_git_does_not_undo_merged_changes(author_of_merged_proposal):
    author = author_of_merged_proposal
    author.kb_git("restore", ".")
    shutil.rmtree(author.kb / ".pitfalls")  # The result must not depend on this disposable folder.

    author.pitfalls("sync")

    assert author.keys() == ["git.new"]
    assert not author.pending()


def test_what_a_colleague_changed_before_the_proposal_is_not_undone_after_it(team):
    author, colleague = team
    colleague.pitfalls("update", "git.force-push", "--general", "--why", "It lost a day.")
    colleague.pitfalls("sync", "--push")
    author.pitfalls("update", "git.force-push", "--general", "--tag", "push")
    squash_merge(colleague, propose(author))
    author.pitfalls("update", "git.force-push", "--general", *BLOCKS)

    author.pitfalls("sync")

    assert author.show("git.force-push")["why"] == "It lost a day."


def test_what_a_colleague_undid_after_the_squash_stays_undone(team):
    author, colleague = team
    author.pitfalls("retire", "git.force-push", "--general", "--reason", "Old.")
    author.add("a.new", "New.")
    squash_merge(colleague, propose(author))
    colleague.pitfalls("update", "git.force-push", "--general", "--restore")
    colleague.pitfalls("retire", "a.new", "--delete")
    colleague.pitfalls("sync", "--push")

    author.pitfalls("sync")

    assert author.keys() == ["git.force-push"]
    assert not author.pending()


def test_a_proposal_made_by_an_earlier_release_is_recognised_by_its_ref_alone(team):
    author, reviewer = team
    author.add("a.new", "New.")
    squash_merge(reviewer, propose(author), reworded_key="a.new")
    # An earlier release kept only a ref under refs/pitfalls, and none of these records.
    shutil.rmtree(author.kb / ".git/pitfalls")

    author.pitfalls("sync")

    assert author.lessons() == reviewer.lessons()
    assert not author.kb_git("for-each-ref", "refs/pitfalls")
