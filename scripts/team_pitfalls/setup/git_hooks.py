"""The hooks that `install git` writes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.enforce.in_git_hooks import HOOKS
from team_pitfalls.git.run import git_text
from team_pitfalls.setup.steps import Step

COMMAND = "pitfalls.command"  # a Git setting, since a hooks folder may be shared
_KEPT = ".before-pitfalls"
_SIGNATURE = "# Written by `pitfalls install git`."
_SHELL_SCRIPT = r"#! ?(?:/usr/bin/env +)?((?:[\w/]*/)?(?:ba|da|z)?sh(?: -[a-z]+)?)[ \t]*\n"
_SCRIPT = f"""\
#!/bin/sh
{_SIGNATURE} The project's own hook, if any, is "$0{_KEPT}".
refs=
[ {{name}} != pre-push ] || refs=$(cat)
feed() {{{{ [ -z "$refs" ] || printf '%s\\n' "$refs"; }}}}
if [ -x "$0{_KEPT}" ]; then
    feed | {{own}} "$@" || exit
fi
feed | eval "$(git config {COMMAND} || echo pitfalls)" git-hook {{name}} '"$@"'
case $? in
0) ;;
1) exit 1 ;;
*) echo 'pitfalls: the checks did not run; see `pitfalls doctor`' >&2 ;;
esac
"""


def folder(project: Path) -> Path:
    """Where Git looks for a project's hooks: `core.hooksPath`, or the worktrees' common folder."""
    return project / git_text(project, "rev-parse", "--git-path", "hooks")


def is_ours(hook: Path) -> bool:
    """Whether `install git` wrote a hook."""
    return _SIGNATURE in read_or_empty(hook)


def install(project: Path) -> Iterator[Step]:
    """Our hooks, each of which runs the project's own first."""
    for name in HOOKS:
        hook = folder(project) / name
        kept = hook.with_name(name + _KEPT)
        if os.path.lexists(hook) and not is_ours(hook):
            if os.path.lexists(kept):
                older = kept.with_name(f"{kept.name}.old")
                yield Step(older, "set an older hook aside", source=kept)
            yield Step(kept, "keep the project's own hook, which still runs", source=hook)
        own = read_or_empty(kept if is_ours(hook) else hook)
        yield Step(hook, "add the hook", _SCRIPT.format(name=name, own=_runner(own)))


def uninstall(project: Path) -> Iterator[Step]:
    """Our hooks gone, and the project's own back in their place."""
    for name in HOOKS:
        hook = folder(project) / name
        kept = hook.with_name(name + _KEPT)
        if is_ours(hook) and os.path.lexists(kept):
            yield Step(hook, "restore the project's own hook", source=kept)
        elif is_ours(hook):
            yield Step(hook, "remove the hook")


def _runner(script: str) -> str:
    """How to start a kept hook. A shell script is sourced, since many look at their own name."""
    shell = re.match(_SHELL_SCRIPT, script)
    if shell and not re.search("readlink|realpath|BASH_SOURCE", script):
        return f"""{shell[1]} -c '. "$0{_KEPT}"' "$0\""""
    return f'"$0{_KEPT}"'
