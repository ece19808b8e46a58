"""`install --kb URL`: a clone of the team's knowledge base, in the user's data folder."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from team_pitfalls.agents.setup.steps import Step
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import resolve_real_path
from team_pitfalls.git.run import git_over_network
from team_pitfalls.git.urls import normalize_remote_url, without_credentials
from team_pitfalls.knowledge.layers.finding import NO_KB, is_kb
from team_pitfalls.state.folder import make_private_folder
from team_pitfalls.state.places import get_data_folder


def is_remote_url(text: str) -> bool:
    """Whether it names a remote: `https://…`, `git@host:path`, or a bare repository."""
    if os.path.exists(text):
        return os.path.isfile(f"{text}/HEAD")
    return re.match(r"\w+://|[\w.-]+@[\w.-]+:", text) is not None


def choose_clone_folder(url: str) -> Path:
    """Return the folder for a remote's clone, which is the same for every protocol."""
    remote = os.path.abspath(url) if os.path.exists(url) else url
    parts = [part for part in re.split(r"[/:]", normalize_remote_url(remote)) if part.strip(".")]
    return Path(resolve_real_path(get_data_folder())).joinpath("teams", *parts)


def plan_clone(url: str) -> Iterator[Step]:
    """Yield the step that clones the remote, unless it has been cloned already."""
    folder = choose_clone_folder(url)
    if not is_kb(folder):
        yield Step(folder, f"clone {without_credentials(url)}", partial(_clone, url, folder))


def _clone(url: str, folder: Path) -> None:
    make_private_folder(get_data_folder())
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        temporary_clone = Path(scratch, "clone")
        git_over_network(Path.cwd(), "clone", "--quiet", "--", url, str(temporary_clone))
        if not is_kb(temporary_clone):
            cause = "is not a knowledge base: it lacks SKILL.md or references/"
            raise Refusal(NO_KB, f"{without_credentials(url)} {cause}.")
        temporary_clone.rename(folder)
