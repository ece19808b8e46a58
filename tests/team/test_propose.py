"""A proposal, from `propose` to the `sync` after its review."""

from tests.team.helpers import propose

GH = """\
#!/bin/sh
echo "$*" >> "$0.calls"
case $2 in
list) cat "$0.url" 2>/dev/null || true ;;
create | edit) cat > "$0.body"; echo https://example.com/kb/pull/1 | tee "$0.url" ;;
esac
"""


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


def test_propose_offers_only_the_keys_named(team):
    first, _ = team
    first.add("db.backup", "Back up first.")
    first.add("db.draft", "Not yet.")
    first.pitfalls("propose", "db.backup")
    offered = first.git("log", "-p", "--all", cwd=first.root / "remote.git")
    assert "db.backup" in offered and "db.draft" not in offered
