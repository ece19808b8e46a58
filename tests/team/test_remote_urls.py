"""What is read from the URL of a remote."""

import pytest

from team_pitfalls.git.urls import normalize_remote_url, to_web_url
from team_pitfalls.team.pull_request import build_pull_request_link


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
