"""A proposal that an earlier release left open is still known after the upgrade."""

import shutil

import pytest


@pytest.mark.parametrize("stored_as", ["a ledger under its old name", "a ref alone"])
def test_a_proposal_that_a_reviewer_rewords_comes_back_without_a_conflict(team, stored_as):
    author, reviewer = team
    author.add("git.amend", "Do not amend.", "--general")
    branch = author.pitfalls("propose", "--json").json["branch"]
    (ledger,) = author.kb.glob(".git/pitfalls/ledger-*")
    if stored_as == "a ref alone":
        shutil.rmtree(ledger)
    else:
        author.kb_git("update-ref", "-d", "refs/pitfalls/open")  # Now only the ledger can tell.
        ledger.rename(ledger.with_name("2e"))
    reviewer.kb_git("fetch", "-q")
    reviewer.kb_git("merge", "-q", f"origin/{branch}")
    reviewer.pitfalls("update", "git.amend", "--general", "--rule", "Never amend.")
    reviewer.pitfalls("sync", "--push")

    author.pitfalls("sync")

    assert author.show("git.amend")["rule"] == "Never amend."
    assert not ledger.with_name("2e").exists()
