"""A new knowledge base, from the templates."""

import json
from pathlib import Path

from team_pitfalls.authoring.formatters import list_missing_guards
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.installation import shipped
from team_pitfalls.base.names import COOKBOOK, IN_PROJECT
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read
from team_pitfalls.formats.index import render_index
from team_pitfalls.git.run import git
from team_pitfalls.lessons.layout import index_of
from team_pitfalls.store.finding import PROJECT, is_kb, kind_of_kb
from team_pitfalls.store.merge_driver import register_driver
from team_pitfalls.store.scope import project_at
from team_pitfalls.team.pin import REQUIREMENTS, own_source

_PIN = "# The release of team-pitfalls that CI installs."
_ADDED_TO = ".gitattributes", ".gitignore"
_WORKFLOW = ".github/workflows/pitfalls.yml"


def init(folder: Path) -> list[Path]:
    """Make a knowledge base with no lessons. Gives the files written."""
    if is_kb(folder):
        raise Refusal("exists", f"{folder} is a knowledge base already. Use it, or name another.")
    if any(place.is_file() for place in (folder, *folder.parents)):
        raise Refusal("exists", f"{folder} cannot be a folder: a file is in the way.")

    project = project_at(folder)
    files = _bare_files(folder)
    files[folder / ".gitattributes"] = shipped("templates/gitattributes")
    files[folder / ".gitignore"] = shipped("templates/gitignore")
    files[folder / REQUIREMENTS] = f"{_PIN}\n{own_source()}\n"
    files[folder / "scripts/pitfalls"] = shipped("scripts/pitfalls")
    files[folder / "Makefile"] = shipped("templates/Makefile")
    files |= list_missing_guards(folder)
    if kind_of_kb(folder) == PROJECT:
        files[folder.parent / _WORKFLOW] = shipped("templates/project-workflow.yml")
    else:
        files |= _github_files(folder, project or folder)
    for path in filter(Path.exists, files):
        if path.name not in _ADDED_TO:
            way_out = f"Move it, or run `pitfalls init` with no folder, which makes {IN_PROJECT}/."
            raise Refusal("exists", f"{path} exists, and would be overwritten. {way_out}")
        files[path] = f"{read(path).rstrip()}\n{files[path]}"

    replace_files(files)
    if not project:
        git(folder, "init", "--quiet", "--initial-branch=main")
    register_driver(folder)
    return list(files)


def init_personal(folder: Path) -> None:
    """Make the user's own knowledge base, which nobody shares and no CI reads."""
    replace_files(_bare_files(folder))


def _bare_files(folder: Path) -> dict[Path, str]:
    files = {folder / name: shipped(name) for name in ("SKILL.md", COOKBOOK)}
    return files | {folder / index_of(None): render_index(None, [])}


def _github_files(kb: Path, root: Path) -> dict[Path, str]:
    where = json.dumps(kb.relative_to(root).as_posix(), ensure_ascii=False)
    workflow = shipped("templates/workflow.yml").replace('"."', where)
    # In a larger repository, most pull requests are not about lessons.
    name = "pull_request_template.md" if root == kb else "PULL_REQUEST_TEMPLATE/pitfalls.md"
    return {
        root / _WORKFLOW: workflow,
        root / ".github" / name: shipped("templates/pull_request_template.md"),
    }
