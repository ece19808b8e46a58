"""`sync` and `propose` in clones that are sparse, shallow, signed or otherwise unusual."""

import shutil

import pytest

from tests.team.helpers import propose, squash_merge, write_script

# This stand-in prints the least that Git accepts as a signature.
GPG = """\
#!/bin/sh
cat >/dev/null
printf '\\n[GNUPG:] SIG_CREATED D 1 8 00 0 X\\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nstub\\n-----END PGP SIGNATURE-----\\n'
"""


def test_a_sparse_checkout_deletes_nothing_and_stays_sparse(team):
    full, sparse = team
    full.add("b.two", "Two.", "--repo", "billing")
    full.pitfalls("sync", "--push")
    sparse.pitfalls("sync")
    sparse.kb_git("sparse-checkout", "set", "references/repos/shop")
    full.add("b.more", "More.", "--repo", "billing")
    full.pitfalls("sync", "--push")

    sparse.add("a.one", "One.")
    assert sparse.pending() == ["a.one"]

    refusal = sparse.pitfalls("add", "b.mine", "Mine.", "--repo", "billing", code=2)
    assert "git sparse-checkout add references/repos/billing" in refusal.err

    sparse.pitfalls("sync", "--push")
    sparse.pitfalls("lint", "--fix")
    assert not (sparse.kb / "references/repos/billing").exists()
    assert not sparse.kb_git("status", "--porcelain")

    full.pitfalls("sync")
    assert sorted(full.keys("list", "--all")) == ["a.one", "b.more", "b.two", "git.force-push"]


@pytest.mark.parametrize("fetches_shallowly", [False, True], ids=["no fetch", "shallow fetch"])
def test_a_shallow_clone_of_one_branch_can_propose_twice(team, fetches_shallowly):
    reviewer, shallow = team
    shutil.rmtree(shallow.kb)
    shallow.git("clone", "-q", "--depth", "1", f"file://{shallow.root}/remote.git", shallow.kb)

    shallow.add("a.one", "One.")
    squash_merge(reviewer, propose(shallow))
    reviewer.pitfalls("retire", "git.force-push", "--general", "--delete")
    reviewer.pitfalls("sync", "--push")
    if fetches_shallowly:
        # This cuts off the history that joins the clone's commit to the remote's.
        shallow.kb_git("fetch", "-q", "--depth", "1")

    shallow.pitfalls("sync")
    assert shallow.keys() == ["a.one"]

    shallow.add("a.two", "Two.")
    assert propose(shallow)


@pytest.mark.parametrize("init_flag", ["--object-format=sha256", "--ref-format=reftable"])
def test_a_proposal_is_merged_and_synced_in_gits_newer_storage_formats(world, init_flag):
    shutil.rmtree(world.kb / ".git")
    init = world.run("git", "init", "-q", init_flag, world.kb, code=None)
    if init.code != 0:
        pytest.skip(f"this Git has no {init_flag}")
    world.git("init", "-q", "--bare", init_flag, world.root / "remote.git")
    world.kb_git("remote", "add", "origin", world.root / "remote.git")
    world.pitfalls("sync", "--push")
    reviewer = world.colleague("reviewer")

    world.add("a.one", "One.")
    squash_merge(reviewer, propose(world))
    world.pitfalls("sync")

    assert world.keys() == ["a.one"]
    assert not world.kb_git("status", "--porcelain")


def test_commits_are_signed_if_the_user_signs(team):
    clone, _ = team
    gpg = write_script(clone, "gpg", GPG)
    clone.kb_git("config", "gpg.program", gpg)
    clone.kb_git("config", "commit.gpgSign", "yes")
    clone.add("a.one", "One.")

    branch = propose(clone)
    assert "gpgsig" in clone.kb_git("cat-file", "commit", f"origin/{branch}")

    clone.pitfalls("sync", "--push")
    assert "gpgsig" in clone.kb_git("cat-file", "commit", "origin/main")


def test_sync_ignores_the_variables_that_git_sets_for_a_hook_of_another_repository(team):
    first, second = team
    first.add("a.one", "One.")
    hook_env = {"GIT_DIR": first.project / ".git", "GIT_INDEX_FILE": first.root / "index"}

    first.pitfalls("sync", "--push", env=hook_env)

    second.pitfalls("sync")
    assert second.show("a.one")
    project_config = first.git("config", "--local", "--list")
    assert "pitfalls" not in project_config


@pytest.mark.parametrize(
    ("setting", "value"),
    [("status.showUntrackedFiles", "no"), ("core.excludesFile", "../ignore")],
)
def test_an_untracked_file_that_git_status_hides_is_not_overwritten(team, setting, value):
    first, second = team
    first.write("NOTES.md", "theirs", first.kb)
    first.commit(cwd=first.kb)
    first.kb_git("push", "-q")
    second.write("ignore", "NOTES.md", second.root)
    second.kb_git("config", setting, value)
    notes = second.write("NOTES.md", "my only copy", second.kb)

    refusal = second.pitfalls("sync", code=2)

    assert "NOTES.md" in refusal.err
    assert notes.read_text() == "my only copy"


@pytest.mark.parametrize("service", ["upload", "receive"], ids=["fetch", "push"])
def test_an_edit_that_is_saved_while_sync_waits_for_the_remote_is_kept(team, service):
    first, second = team
    first.add("git.other", "Other.", "--general")
    first.pitfalls("sync", "--push")
    second.add("a.mine", "Mine.")

    # Git runs this wrapper to reach the remote, so the edit falls in the middle of the sync.
    file = second.kb / "references/git.md"
    edit = f"sed -i.old 's/^Never force-push/By hand/' {file}; rm {file}.old"
    wrapper = write_script(second, "slow", f'#!/bin/sh\n{edit}\nexec git {service}-pack "$@"\n')
    second.kb_git("config", f"remote.origin.{service}pack", wrapper)

    second.pitfalls("sync", "--push")

    assert second.show("git.force-push")["rule"] == "By hand."
    assert second.keys() == ["a.mine", "git.force-push", "git.other"]


def test_a_lesson_file_that_is_a_symbolic_link_stays_a_link(team):
    first, second = team
    file = first.kb / "references/git.md"
    first.write("docs/git.md", file.read_text(), first.kb)
    file.unlink()
    file.symlink_to("../docs/git.md")
    first.commit(cwd=first.kb)
    first.kb_git("push", "-q")
    assert not first.pending()

    second.pitfalls("sync")
    first.add("git.kb", "A rule.", "--general")
    second.add("git.second", "A rule.", "--general")
    for clone in first, second, first:
        clone.pitfalls("sync", "--push")
        assert (clone.kb / "references/git.md").is_symlink()
        assert not clone.kb_git("status", "--porcelain")

    assert first.keys() == ["git.force-push", "git.kb", "git.second"]
    assert second.keys() == ["git.force-push", "git.kb", "git.second"]
