"""A new knowledge base, from the templates."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from team_pitfalls.base.files import replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read
from team_pitfalls.formats.index import render_index
from team_pitfalls.git.run import git
from team_pitfalls.lessons.layout import index_of
from team_pitfalls.lessons.repo import origin_url, site_of
from team_pitfalls.store.finding import is_kb, project_root, shipped

REQUIREMENTS = "scripts/requirements.txt"
# Where each template goes: in the knowledge base, and at the root of its repository.
_OWN = {
    "SKILL.md": "SKILL.md",
    "scripts/pitfalls": "scripts/pitfalls",
    "Makefile": "templates/Makefile",
    ".gitattributes": "templates/gitattributes",
    ".gitignore": "templates/gitignore",
}
_ADDED_TO = ".gitattributes", ".gitignore"


def init(folder: Path) -> list[Path]:
    """Make a knowledge base with no lessons. Gives the files written."""
    folder = folder.resolve()
    if is_kb(str(folder)):
        raise Refusal("exists", f"{folder} is a knowledge base already. Use it, or name another.")
    if any(place.is_file() for place in (folder, *folder.parents)):
        raise Refusal("exists", f"{folder} cannot be a folder: a file is in the way.")
    root = Path(project_root(str(folder)) or folder)
    files = {folder / path: read(Path(shipped(source))) for path, source in _OWN.items()}
    files[folder / index_of(None)] = render_index(None, [])
    pin = "# The release of team-pitfalls that CI and scripts/pitfalls install."
    files[folder / REQUIREMENTS] = f"{pin}\n{own_source()}\n"
    workflow = read(Path(shipped("templates/workflow.yml")))
    where = json.dumps(folder.relative_to(root).as_posix(), ensure_ascii=False)
    files[root / ".github/workflows/pitfalls.yml"] = workflow.replace('"."', where)
    # In a larger repository, most pull requests are not about lessons.
    name = "pull_request_template.md" if root == folder else "PULL_REQUEST_TEMPLATE/pitfalls.md"
    files[root / ".github" / name] = read(Path(shipped("templates/pull_request_template.md")))
    for path in filter(Path.exists, files):
        if path.name not in _ADDED_TO:
            way_out = "Name a new folder, such as: pitfalls init team-pitfalls"
            raise Refusal("exists", f"{path} exists, and would be overwritten. {way_out}")
        files[path] = f"{read(path).rstrip()}\n{files[path]}"
    replace_files(files)
    (folder / "scripts/pitfalls").chmod(0o755)
    if not project_root(str(folder)):
        git(folder, "init", "--quiet", "--initial-branch=main")
    return list(files)


def own_source() -> str:
    """A requirement that installs this very release again. The name alone could be anyone's."""
    installed = distribution("team-pitfalls")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:
        return f"team-pitfalls=={installed.version}"
    url: str = origin["url"]
    if urlsplit(url).scheme.startswith("http"):
        url = re.sub(r"//[^/]*@", "//", url, count=1)
    checkout = unquote(urlsplit(url).path)
    is_clone = "dir_info" in origin and project_root(checkout) == checkout
    if is_clone and (site := site_of(origin_url(checkout))):  # CI cannot reach this machine
        return f"git+{site}@{git(Path(checkout), 'rev-parse', 'HEAD').decode().strip()}"
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return url  # with "name @" in front, an older pip refuses git+file:
