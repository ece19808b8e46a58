"""A remote's URL gives the name of the repo, and the link that opens a pull request."""

import pytest

from team_pitfalls.git.urls import normalize_remote_url, to_web_url
from team_pitfalls.team.sync.pull_request import build_pull_request_link

# Each of these asks to merge the branch `b` into `main`.
GITHUB_LINK = "https://github.com/team/kb/compare/main...b?expand=1"

GITLAB_LINK = (
    "https://gitlab.com/team/sub/kb/-/merge_requests/new?merge_request%5Bsource_branch%5D=b"
)

BITBUCKET_LINK = "https://bitbucket.org/team/kb/pull-requests/new?source=b&dest=main"

BITBUCKET_SERVER_PATH = "/projects/team/repos/kb/pull-requests?create&sourceBranch=refs%2Fheads%2Fb"

AZURE_PATH = "/team/_git/kb/pullrequestcreate?sourceRef=b&targetRef=main"


def build_link(remote_url):
    site = to_web_url(remote_url)
    return build_pull_request_link(site, site, "main", "b")


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("git@github.com:team/kb.git", GITHUB_LINK),
        ("https://user:secret@github.com/team/kb.git/", GITHUB_LINK),
        ("ssh://git@ssh.github.com:443/team/kb", GITHUB_LINK),
        ("git://github.com/team/kb.git", GITHUB_LINK),
        ("git@github.com:123/kb.git", "https://github.com/123/kb/compare/main...b?expand=1"),
        (
            "http://git.example.com:3000/team/kb",
            "http://git.example.com:3000/team/kb/compare/main...b?expand=1",
        ),
        ("git@gitlab.com:team/sub/kb.git", GITLAB_LINK),
        ("ssh://git@altssh.gitlab.com:443/team/sub/kb.git", GITLAB_LINK),
        ("https://me@bitbucket.org/team/kb.git", BITBUCKET_LINK),
        ("git@bitbucket.org:team/kb.git", BITBUCKET_LINK),
        (
            "https://git.example.com/scm/team/kb.git",
            f"https://git.example.com{BITBUCKET_SERVER_PATH}",
        ),
        (
            "ssh://git@bitbucket.example.com:7999/team/kb.git",
            f"https://bitbucket.example.com{BITBUCKET_SERVER_PATH}",
        ),
        ("https://org@dev.azure.com/org/team/_git/kb", f"https://dev.azure.com/org{AZURE_PATH}"),
        ("git@ssh.dev.azure.com:v3/org/team/kb", f"https://dev.azure.com/org{AZURE_PATH}"),
        ("org@vs-ssh.visualstudio.com:v3/org/team/kb", f"https://dev.azure.com/org{AZURE_PATH}"),
        ("https://org.visualstudio.com/team/_git/kb", f"https://org.visualstudio.com{AZURE_PATH}"),
    ],
)
def test_each_form_of_url_gives_the_repos_name_and_a_link_to_its_site(url, link):
    assert normalize_remote_url(url).endswith("/kb")
    assert build_link(url) == link


def test_a_path_with_subgroups_is_taken_for_gitlab_whatever_the_host_is_called():
    assert "/-/merge_requests/new?" in build_link("git@git.example.com:platform/tools/kb.git")


def test_a_comment_after_the_url_in_gits_config_is_not_part_of_the_repos_name(world):
    with (world.project / ".git/config").open("a") as config:
        config.write('[remote "origin"]\n\turl = git@example.com:team/store.git # the fork\n')

    lesson = world.add("a.one", "One.")

    assert lesson["repo"] == "store"
