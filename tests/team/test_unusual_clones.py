"""`sync` and `propose` in clones that are not the usual kind."""

import shutil

import pytest

from tests.team.helpers import propose, squash

GPG = """\
#!/bin/sh
cat >/dev/null
printf '\\n[GNUPG:] SIG_CREATED D 1 8 00 0 X\\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nstub\\n-----END PGP SIGNATURE-----\\n'
"""


def script(world, name, text):
    (file := world.write(name, text, world.root)).chmod(0o755)
    return file


def test_a_sparse_checkout_deletes_nothing_and_stays_sparse(team):
    first, sparse = team
    first.add("b.two", "Two.", "--repo", "billing")
    first.pitfalls("sync", "--push")
    sparse.pitfalls("sync")
    sparse.kb_git("sparse-checkout", "set", "references/repos/shop")
    first.add("b.more", "More.", "--repo", "billing")
    first.pitfalls("sync", "--push")

    sparse.add("a.one", "One.")
    assert sparse.pending() == ["a.one"]
    refused = sparse.pitfalls("add", "b.mine", "Mine.", "--repo", "billing", code=2)
    assert "git sparse-checkout add references/repos/billing" in refused.err
    sparse.pitfalls("sync", "--push")
    sparse.pitfalls("lint", "--fix")
    assert not (sparse.kb / "references/repos/billing").exists()
    assert not sparse.kb_git("status", "--porcelain")
    first.pitfalls("sync")
    assert sorted(first.keys("list", "--all")) == ["a.one", "b.more", "b.two", "git.force-push"]


@pytest.mark.parametrize("cut_off_again", [False, True])
def test_a_shallow_clone_of_one_branch_can_propose_twice(team, cut_off_again):
    reviewer, mine = team
    shutil.rmtree(mine.kb)
    mine.git("clone", "-q", "--depth", "1", f"file://{mine.root}/remote.git", mine.kb)
    mine.add("a.one", "One.")
    squash(reviewer, propose(mine))
    reviewer.pitfalls("retire", "git.force-push", "--general", "--delete")
    reviewer.pitfalls("sync", "--push")
    if cut_off_again:
        mine.kb_git("fetch", "-q", "--depth", "1")
    mine.pitfalls("sync")
    assert mine.keys() == ["a.one"]
    mine.add("a.two", "Two.")
    assert propose(mine)


@pytest.mark.parametrize("kind", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_kinds_of_repository(world, kind):
    shutil.rmtree(world.kb / ".git")
    if world.run("git", "init", "-q", kind, world.kb, code=None).code:
        pytest.skip(f"this Git has no {kind}")
    world.git("init", "-q", "--bare", kind, world.root / "remote.git")
    world.kb_git("remote", "add", "origin", world.root / "remote.git")
    world.pitfalls("sync", "--push")
    world.add("a.one", "One.")
    squash(world.colleague("reviewer"), propose(world))
    world.pitfalls("sync")
    assert world.keys() == ["a.one"] and not world.kb_git("status", "--porcelain")


def test_commits_are_signed_if_the_user_signs(team):
    world, _ = team
    world.kb_git("config", "gpg.program", script(world, "gpg", GPG))
    world.kb_git("config", "commit.gpgSign", "yes")
    world.add("a.one", "One.")
    assert "gpgsig" in world.kb_git("cat-file", "commit", f"origin/{propose(world)}")
    world.pitfalls("sync", "--push")
    assert "gpgsig" in world.kb_git("cat-file", "commit", "origin/main")


def test_the_variables_of_another_repositorys_hook_are_not_followed(team):
    world, second = team
    world.add("a.one", "One.")
    leaked = {"GIT_DIR": world.project / ".git", "GIT_INDEX_FILE": world.root / "index"}
    world.pitfalls("sync", "--push", env=leaked)
    second.pitfalls("sync")
    assert second.show("a.one") and "pitfalls" not in world.git("config", "--local", "--list")


@pytest.mark.parametrize(
    "hidden_by", ["status.showUntrackedFiles no", "core.excludesFile ../ignore"]
)
def test_a_file_that_git_overlooks_is_not_overwritten(team, hidden_by):
    first, second = team
    first.write("NOTES.md", "theirs", first.kb)
    first.commit(cwd=first.kb)
    first.kb_git("push", "-q")
    second.write("ignore", "NOTES.md", second.root)
    second.kb_git("config", *hidden_by.split())
    mine = second.write("NOTES.md", "my only copy", second.kb)
    assert "NOTES.md" in second.pitfalls("sync", code=2).err
    assert mine.read_text() == "my only copy"


@pytest.mark.parametrize("service", ["upload", "receive"])
def test_an_edit_that_is_saved_while_the_network_is_slow_is_kept(team, service):
    first, second = team
    first.add("git.other", "Other.", "--general")
    first.pitfalls("sync", "--push")
    second.add("a.mine", "Mine.")
    file = second.kb / "references/git.md"
    edit = f"sed -i.old 's/^Never force-push/By hand/' {file}; rm {file}.old"
    slow = script(second, "slow", f'#!/bin/sh\n{edit}\nexec git {service}-pack "$@"\n')
    second.kb_git("config", f"remote.origin.{service}pack", slow)
    second.pitfalls("sync", "--push")
    assert second.show("git.force-push")["rule"] == "By hand."
    assert second.keys() == ["a.mine", "git.force-push", "git.other"]


def test_a_linked_file_of_lessons_stays_a_link(team):
    first, second = team
    file = first.kb / "references/git.md"
    first.write("docs/git.md", file.read_text(), first.kb)
    file.unlink()
    file.symlink_to("../docs/git.md")
    first.commit(cwd=first.kb)
    first.kb_git("push", "-q")
    assert not first.pending()
    second.pitfalls("sync")
    for clone in team:
        clone.add(f"git.{clone.kb.name}", "A rule.", "--general")
    for clone in (*team, first):
        clone.pitfalls("sync", "--push")
        assert (clone.kb / "references/git.md").is_symlink()
        assert not clone.kb_git("status", "--porcelain")
    assert first.keys() == second.keys() == ["git.force-push", "git.kb", "git.second"]
