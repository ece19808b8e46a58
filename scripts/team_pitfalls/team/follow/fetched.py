"""A team's knowledge base, cloned for one command. Nothing of it stays on the machine."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode
from team_pitfalls.git.facts import read_git_config
from team_pitfalls.git.run import GitFailed, git, git_over_network
from team_pitfalls.git.urls import without_credentials
from team_pitfalls.knowledge.layers.finding import NO_KB
from team_pitfalls.knowledge.markdown.render import render_file
from team_pitfalls.lessons.layout import get_layer_for_path, get_lesson_path, is_lesson_file
from team_pitfalls.lessons.lesson import Lesson, Lessons, Repo
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.repository import Blob
from team_pitfalls.team.snapshot import Files, documents, lessons, parsed

# People set these for one project, and would expect them to hold for what it sends.
_INHERITED_SETTINGS = (
    "user.name user.email user.signingKey commit.gpgSign gpg.format core.sshCommand"
)


class FetchedTeam:
    """The team's default branch: its `commit`, its `files` and its `general` lessons."""

    def __init__(self, clone: Clone, url: str) -> None:
        self.clone = clone
        self.url = url
        self._logs: dict[tuple[str, str], str] = {}  # By range of commits and path.
        commit = clone.remote.upstream()
        if not commit:
            hint = "Make the team's knowledge base with `pitfalls init DIR`, and push it there."
            raise Refusal("no-upstream", f"{url} is empty. {hint}")
        self.commit = commit
        paths = clone.list_blobs(commit)
        if "SKILL.md" not in paths or not any(path.startswith(f"{REFERENCES}/") for path in paths):
            raise Refusal(
                NO_KB, f"{url} is not a knowledge base: it lacks SKILL.md or references/."
            )
        self.files = clone.files(commit)
        self.general = self.read_layer(None)

    def read_layer(self, repo: Repo) -> Lessons:
        """Read one layer. Damage is refused, since a lesson that cannot be read would seem gone."""
        files = select_layer(self.files, repo)
        for document in documents(files):
            if document.damage:
                message = f"Nothing was changed. The team must mend {self.url}: {document.damage}"
                raise Refusal("damaged", message)
        return lessons(files)

    def read_general_at(self, commit: str) -> Lessons:
        return lessons(select_layer(self.clone.files(commit), None))

    def find_latest(self, commits: Sequence[str]) -> str | None:
        """Return the latest of some commits that the team's branch still has."""
        history = self.clone.git.run("rev-list", "--topo-order", self.commit).split()
        return next((commit for commit in history if commit in commits), None)

    def list_versions(self, lesson: Lesson, since: str | None = None) -> Iterator[Lesson]:
        """Yield each version that a general lesson has had, or has had since a commit."""
        path = get_lesson_path(lesson)
        span = f"{since}..{self.commit}" if since else self.commit
        if (span, path) not in self._logs:
            raw_log = "log", "--format=", "--raw", "--no-abbrev", "-m", span, "--", path
            self._logs[span, path] = self.clone.git.run(*raw_log)
        log = self._logs[span, path]
        # Only the lesson's own section is parsed, since a file may have hundreds of versions.
        heading = re.compile(rf"(?ms)^## {re.escape(lesson.key)}$.*?(?=^## |\Z)")
        for sha in dict.fromkeys(re.findall(r"(?m)^:\d+ 100\d+ \w+ (\w+)", log)):
            section = heading.search(decode(self.clone.git.read(Blob("", sha)), path))
            if section:
                yield from parsed(path, render_file(path, None, [section[0].rstrip()])).lessons


@contextmanager
def fetch_team(url: str, project: Path) -> Iterator[FetchedTeam]:
    """Clone a team's knowledge base. A relative path counts from the project's root."""
    public_url = without_credentials(url)
    if not url.strip() or url.startswith("-"):
        raise Refusal("usage", f"{url!r} is not the URL of a Git repository.")
    flags = ["--quiet", "--no-checkout", "--no-tags", "--origin=origin", "--template="]
    for name in _INHERITED_SETTINGS.split():
        if value := read_git_config(project, name):
            flags.append(f"--config={name}={value}")
    with TemporaryDirectory(prefix="pitfalls-team-", ignore_cleanup_errors=True) as scratch:
        folder = Path(os.path.realpath(scratch), "team")
        try:
            git_over_network(project, "clone", *flags, "--", url, str(folder))
        except GitFailed as failure:
            hint = "Check the network, the URL and your credentials."
            reason = failure.stderr.replace(url, public_url)
            message = f"{public_url} cannot be reached, and nothing was changed. {hint}\n{reason}"
            raise Refusal("unreachable", message) from None
        if url != public_url:
            git(folder, "remote", "set-url", "origin", public_url)
        yield FetchedTeam(Clone(folder), public_url)


def select_layer(files: Files, repo: Repo) -> Files:
    """Select the lesson files of one layer."""
    return {
        path: text
        for path, text in files.items()
        if is_lesson_file(path) and get_layer_for_path(path) == repo
    }
