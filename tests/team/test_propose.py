"""`propose` pushes the pending changes to a branch, and opens a pull request for it."""

from tests.team.helpers import propose, read_remote_history, write_script

# This stand-in for GitHub's `gh` keeps its calls and the request's body in files beside itself.
WORKING_GH = """\
#!/bin/sh
echo "$*" >> "$0.calls"
case $2 in
list) cat "$0.url" 2>/dev/null || true ;;
create | edit) cat > "$0.body"; echo https://example.com/kb/pull/1 | tee "$0.url" ;;
esac
"""
LOGGED_OUT_GH = "#!/bin/sh\necho log in >&2; exit 4"
REPO_RECORDING_GH = '#!/bin/sh\necho "$GH_REPO $*" >> "$0.calls"'


def install_gh(clone, script):
    """Put a stand-in for `gh` first on the PATH, and return its path."""
    gh = write_script(clone, "bin/gh", script)
    clone.env["PATH"] = f"{gh.parent}:{clone.env['PATH']}"
    return gh


def disguise_remote(clone, remote, url, folder):
    """Give a remote the URL of a site, while Git really uses a local folder."""
    clone.kb_git("remote", "set-url", remote, url)
    clone.kb_git("config", f"url.{clone.root / folder}.insteadOf", url)


def test_proposing_leaves_the_clone_as_it_is_and_proposing_again_updates_the_same_request(team):
    author, colleague = team
    gh = install_gh(author, WORKING_GH)
    request_body = gh.with_suffix(".body")
    author.add("a.one", "One.")
    lessons_before = author.lessons()
    status_before = author.kb_git("status", "--porcelain=2", "--branch")

    proposal = author.pitfalls("propose", "--json").json

    assert author.lessons() == lessons_before
    assert author.kb_git("status", "--porcelain=2", "--branch") == status_before
    assert proposal["url"] == "https://example.com/kb/pull/1"
    assert proposal["opened"] is True
    assert "| added | `a.one` | shop |" in request_body.read_text()

    colleague.add("a.two", "Two.")
    colleague.pitfalls("sync", "--push")
    author.add("a.three", "Three.")
    branch = propose(author)

    # The same branch now holds both of the author's lessons, on top of the colleague's commit.
    assert branch == proposal["branch"]
    assert author.kb_git("rev-parse", f"origin/{branch}^") == colleague.kb_git("rev-parse", "HEAD")
    diff = author.pitfalls("diff", "origin/main", f"origin/{branch}", "--json").json
    assert [change["key"] for change in diff["changes"]] == ["a.one", "a.three"]

    find_request = f"pr list --state open --json url --jq .[].url --head {branch} --base main"
    assert gh.with_suffix(".calls").read_text().splitlines() == [
        find_request,
        f"pr create --title Lessons: added a.one --body-file - --head {branch} --base main",
        find_request,
        "pr edit https://example.com/kb/pull/1 --title Lessons: 2 added --body-file -",
    ]
    assert "`a.three`" in request_body.read_text()


def test_a_link_is_printed_when_gh_cannot_open_the_request(team):
    author, _ = team
    install_gh(author, LOGGED_OUT_GH)
    assert "Nothing to propose" in author.pitfalls("propose").out

    disguise_remote(author, "origin", "git@example.com:team/kb.git", "remote.git")
    author.add("a.one", "One.")
    result = author.pitfalls("propose")

    assert "https://example.com/team/kb/compare/main...pitfalls/tester-" in result.out
    assert "log in" in result.err


def test_with_a_fork_the_branch_goes_to_the_fork_and_the_request_to_the_team(team):
    author, _ = team
    gh = install_gh(author, REPO_RECORDING_GH)
    author.git("clone", "-q", "--bare", author.root / "remote.git", author.root / "fork.git")
    author.kb_git("remote", "rename", "origin", "upstream")
    author.kb_git("remote", "add", "origin", "unset")
    author.kb_git("config", "remote.pushDefault", "origin")
    disguise_remote(author, "upstream", "git@github.com:team/kb.git", "remote.git")
    disguise_remote(author, "origin", "git@github.com:me/kb.git", "fork.git")
    author.add("a.one", "One.")

    branch = propose(author)

    assert branch in author.kb_git("ls-remote", "origin")
    assert branch not in author.kb_git("ls-remote", "upstream")
    last_call = gh.with_suffix(".calls").read_text().splitlines()[-1]
    assert last_call.startswith("github.com/team/kb pr create")
    assert f"--head me:{branch}" in last_call


def test_only_the_named_keys_are_proposed(team):
    author, _ = team
    author.apply(
        {"key": "db.backup", "rule": "Back up first."},
        {"key": "db.draft", "rule": "Not yet."},
    )

    author.pitfalls("propose", "db.backup")

    history = read_remote_history(author)
    assert "db.backup" in history
    assert "db.draft" not in history
