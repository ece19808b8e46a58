"""`sync` and `propose` in clones that are not the usual kind."""

import shutil

import pytest

from team_pitfalls.git.urls import normalize_remote_url, to_web_url
from team_pitfalls.team.pull_request import build_pull_request_link
from tests.team.test_propose import propose, squash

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


def test_a_comment_after_a_url_is_no_part_of_the_repos_name(world):
    with (world.project / ".git/config").open("a") as config:
        config.write('[remote "origin"]\n\turl = git@example.com:team/store.git # the fork\n')
    assert world.add("a.one", "One.")["repo"] == "store"


GITHUB = "https://github.com/team/kb/compare/main...b?expand=1"
GITLAB = "https://gitlab.com/team/sub/kb/-/merge_requests/new?merge_request%5Bsource_branch%5D=b"
BITBUCKET = "https://bitbucket.org/team/kb/pull-requests/new?source=b&dest=main"
SERVER = "/projects/team/repos/kb/pull-requests?create&sourceBranch=refs%2Fheads%2Fb"
AZURE = "/team/_git/kb/pullrequestcreate?sourceRef=b&targetRef=main"


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("git@github.com:team/kb.git", GITHUB),
        ("https://user:secret@github.com/team/kb.git/", GITHUB),
        ("ssh://git@ssh.github.com:443/team/kb", GITHUB),
        ("git://github.com/team/kb.git", GITHUB),
        ("git@github.com:123/kb.git", GITHUB.replace("team", "123")),
        (
            "http://git.example.com:3000/team/kb",
            GITHUB.replace("s://github.com", "://git.example.com:3000"),
        ),
        ("git@gitlab.com:team/sub/kb.git", GITLAB),
        ("ssh://git@altssh.gitlab.com:443/team/sub/kb.git", GITLAB),
        ("https://me@bitbucket.org/team/kb.git", BITBUCKET),
        ("git@bitbucket.org:team/kb.git", BITBUCKET),
        ("https://git.example.com/scm/team/kb.git", f"https://git.example.com{SERVER}"),
        (
            "ssh://git@bitbucket.example.com:7999/team/kb.git",
            f"https://bitbucket.example.com{SERVER}",
        ),
        ("https://org@dev.azure.com/org/team/_git/kb", f"https://dev.azure.com/org{AZURE}"),
        ("git@ssh.dev.azure.com:v3/org/team/kb", f"https://dev.azure.com/org{AZURE}"),
        ("org@vs-ssh.visualstudio.com:v3/org/team/kb", f"https://dev.azure.com/org{AZURE}"),
        ("https://org.visualstudio.com/team/_git/kb", f"https://org.visualstudio.com{AZURE}"),
    ],
)
def test_each_form_of_url_names_the_repo_and_leads_to_its_site(url, link):
    assert normalize_remote_url(url).endswith("/kb")
    assert build_pull_request_link(to_web_url(url), to_web_url(url), "main", "b") == link


def test_a_path_with_subgroups_is_on_gitlab_whatever_its_host_is_called():
    site = to_web_url("git@git.example.com:platform/tools/kb.git")
    assert "/-/merge_requests/new?" in build_pull_request_link(site, site, "main", "b")
