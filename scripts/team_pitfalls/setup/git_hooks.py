"""The hooks that `install git` writes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.installation import own_command
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.enforce.in_git_hooks import HOOKS
from team_pitfalls.git.facts import own_setting
from team_pitfalls.setup import steps
from team_pitfalls.setup.hook_managers import (
    COMMAND,
    calls_us,
    hooks_folder,
    is_pre_commits,
    manager_of,
)
from team_pitfalls.setup.steps import Step

_KEPT = ".before-pitfalls"
_LEGACY = ".legacy"  # the pre-commit framework runs a hook of this name before its own work
_SIGNATURE = "# Written by `pitfalls install git`."
_SHELL_SCRIPT = r"#! ?(?:/usr/bin/env +)?((?:[\w/]*/)?(?:ba|da|z)?sh(?: -[a-z]+)?)[ \t]*\n"
_SCRIPT = f"""\
#!/bin/sh
{_SIGNATURE} The project's own hook, if any, is "$hook{_KEPT}".
hook=$(dirname "$0")/{{name}}
refs=
[ {{name}} != pre-push ] || refs=$(cat)
feed() {{{{ [ -z "$refs" ] || printf '%s\\n' "$refs"; }}}}
if [ -x "$hook{_KEPT}" ]; then
    feed | {{own}} "$@" || exit
fi
feed | eval "$(git config {COMMAND} || echo pitfalls)" git-hook {{name}} '"$@"'
case $? in
0) ;;
1) exit 1 ;;
*) echo 'pitfalls: the checks did not run; see `pitfalls doctor`' >&2 ;;
esac
"""


def install(project: Path) -> Iterator[Step]:
    """Our hooks, each of which runs the project's own first. Or a refusal with what to add."""
    manager = manager_of(project)
    missing = [name for name in HOOKS if not our_hook(project, name)]
    missing = [name for name in missing if not calls_us(project, name)]
    if manager and missing:
        lead = f"Nothing was changed: {manager.cause}. Add these, and run this again."
        raise Refusal("hooks-managed", "\n\n".join([lead, *map(manager.what_to_add, missing)]))
    for name in HOOKS:
        if not manager and (name in missing or our_hook(project, name)):
            yield from _add(hooks_folder(project) / name)
    yield from steps.configure(project, COMMAND, own_command())


def uninstall(project: Path) -> Iterator[Step]:
    """Our hooks gone, and the project's own back in their place."""
    for name in HOOKS:
        kept = hooks_folder(project) / (name + _KEPT)
        hook = our_hook(project, name)
        if hook and os.path.lexists(kept):
            yield steps.move(hook, "restore the project's own hook", kept)
        elif hook:
            yield steps.delete(hook, "remove the hook")
    yield from steps.configure(project, COMMAND, None)


def our_hook(project: Path, name: str) -> Path | None:
    """The script that `install git` wrote for a hook, if that is in use."""
    hook = hooks_folder(project) / name
    if is_pre_commits(hook):
        hook = hook.with_name(name + _LEGACY)
    return hook if _is_ours(hook) else None


def is_expected(project: Path) -> bool:
    """Whether a project's hooks are meant to run us, or once were."""
    if own_setting(project, COMMAND):
        return True
    return any(our_hook(project, name) for name in HOOKS)


def runs_us(project: Path, name: str) -> bool:
    """Whether Git would reach us through a hook."""
    ours = our_hook(project, name)
    if not os.access(hooks_folder(project) / name, os.X_OK):
        return False
    return os.access(ours, os.X_OK) if ours else calls_us(project, name)


def script_for(name: str, own_script: str = "") -> str:
    """Our hook, beside a project's own."""
    return _SCRIPT.format(name=name, own=_runner(own_script))


def _add(hook: Path) -> Iterator[Step]:
    kept = hook.with_name(hook.name + _KEPT)
    own = read_or_empty(kept)
    place = hook
    if is_pre_commits(hook) or (is_pre_commits(kept) and _is_ours(hook)):
        place = hook.with_name(hook.name + _LEGACY)
    if place != hook and is_pre_commits(kept):  # behind us, it would run us again
        yield steps.move(hook, "give pre-commit its place back", kept)
        own = ""

    if os.path.lexists(place) and not _is_ours(place):
        if own:
            yield steps.move(kept.with_name(f"{kept.name}.old"), "set an older hook aside", kept)
        yield steps.move(kept, "keep the project's own hook, which still runs", place)
        own = read_or_empty(place)
    yield from steps.write(place, "add the hook", script_for(hook.name, own))


def _is_ours(hook: Path) -> bool:
    return _SIGNATURE in read_or_empty(hook)


def _runner(script: str) -> str:
    """How to start a kept hook. A shell script is sourced, since many look at their own name."""
    shell = re.match(_SHELL_SCRIPT, script)
    if shell and not re.search("readlink|realpath|BASH_SOURCE", script):
        return f"""{shell[1]} -c '. "$0{_KEPT}"' "$hook\""""
    return f'"$hook{_KEPT}"'
