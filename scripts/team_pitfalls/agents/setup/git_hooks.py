"""The hooks that `install git` writes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from team_pitfalls.agents.setup import steps
from team_pitfalls.agents.setup.hook_managers import (
    COMMAND_SETTING,
    find_hook_manager,
    find_hooks_folder,
    has_manual_call,
    is_from_pre_commit,
)
from team_pitfalls.agents.setup.steps import Step
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.installation import own_command
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.enforce.in_git_hooks import HOOKS
from team_pitfalls.git.facts import read_local_setting

# This is added to the name of a project's own hook when ours takes its place.
_KEPT_SUFFIX = ".before-pitfalls"
# The pre-commit framework runs a hook with this suffix before its own work.
_LEGACY_SUFFIX = ".legacy"
_SIGNATURE = "# Written by `pitfalls install git`."
_SHELL_SHEBANG = r"#! ?(?:/usr/bin/env +)?((?:[\w/]*/)?(?:ba|da|z)?sh(?: -[a-z]+)?)[ \t]*\n"
_SCRIPT = f"""\
#!/bin/sh
{_SIGNATURE} The project's own hook, if any, is "$hook{_KEPT_SUFFIX}".
hook=$(dirname "$0")/{{name}}
refs=
[ {{name}} != pre-push ] || refs=$(cat)
feed() {{{{ [ -z "$refs" ] || printf '%s\\n' "$refs"; }}}}
if [ -x "$hook{_KEPT_SUFFIX}" ]; then
    feed | {{own}} "$@" || exit
fi
feed | eval "$(git config {COMMAND_SETTING} || echo pitfalls)" git-hook {{name}} '"$@"'
case $? in
0) ;;
1) exit 1 ;;
*) echo 'pitfalls: the checks did not run; see `pitfalls doctor`' >&2 ;;
esac
"""


def install(project: Path) -> Iterator[Step]:
    """Plan our Git hooks, each of which runs the project's own hook first.

    If something else manages the hooks, refuse, and list the lines that the user should add.
    """
    manager = find_hook_manager(project)
    missing = [name for name in HOOKS if not find_our_hook(project, name)]
    missing = [name for name in missing if not has_manual_call(project, name)]
    if manager and missing:
        intro = f"Nothing was changed: {manager.cause}. Add these, and run this again."
        additions = [manager.describe_addition(name) for name in missing]
        raise Refusal("hooks-managed", "\n\n".join([intro, *additions]))
    for name in HOOKS:
        if not manager and (name in missing or find_our_hook(project, name)):
            yield from _plan_hook(find_hooks_folder(project) / name)
    yield from steps.configure(project, COMMAND_SETTING, own_command())


def uninstall(project: Path) -> Iterator[Step]:
    """Plan to remove our hooks, and to put the project's own hooks back."""
    for name in HOOKS:
        kept_hook = find_hooks_folder(project) / (name + _KEPT_SUFFIX)
        hook = find_our_hook(project, name)
        if hook and os.path.lexists(kept_hook):
            yield steps.move(hook, "restore the project's own hook", kept_hook)
        elif hook:
            yield steps.delete(hook, "remove the hook")
    yield from steps.configure(project, COMMAND_SETTING, None)


def find_our_hook(project: Path, name: str) -> Path | None:
    """Return the script that `install git` wrote for a hook, if it is in use."""
    hook = find_hooks_folder(project) / name
    if is_from_pre_commit(hook):
        hook = hook.with_name(name + _LEGACY_SUFFIX)
    return hook if _is_ours(hook) else None


def is_expected(project: Path) -> bool:
    """Return whether a project's Git hooks are meant to run pitfalls, or once were."""
    if read_local_setting(project, COMMAND_SETTING):
        return True
    return any(find_our_hook(project, name) for name in HOOKS)


def can_run_pitfalls(project: Path, name: str) -> bool:
    """Return whether Git would really run pitfalls through this hook."""
    our_script = find_our_hook(project, name)
    if not os.access(find_hooks_folder(project) / name, os.X_OK):
        return False
    return os.access(our_script, os.X_OK) if our_script else has_manual_call(project, name)


def render_hook_script(name: str, own_script: str = "") -> str:
    """Return the text of our hook. `own_script` is the project's own hook, which it runs first."""
    return _SCRIPT.format(name=name, own=_build_kept_hook_command(own_script))


def _plan_hook(hook: Path) -> Iterator[Step]:
    """Plan to write one hook, and to keep whatever hook of the project's is in the way."""
    kept_hook = hook.with_name(hook.name + _KEPT_SUFFIX)
    own_script = read_or_empty(kept_hook)
    target = hook
    if is_from_pre_commit(hook) or (is_from_pre_commit(kept_hook) and _is_ours(hook)):
        target = hook.with_name(hook.name + _LEGACY_SUFFIX)
    if target != hook and is_from_pre_commit(kept_hook):
        # If our hook ran pre-commit's, that would run our hook a second time.
        yield steps.move(hook, "give pre-commit its place back", kept_hook)
        own_script = ""

    if os.path.lexists(target) and not _is_ours(target):
        if own_script:
            backup = kept_hook.with_name(f"{kept_hook.name}.old")
            yield steps.move(backup, "set an older hook aside", kept_hook)
        yield steps.move(kept_hook, "keep the project's own hook, which still runs", target)
        own_script = read_or_empty(target)
    yield from steps.write(target, "add the hook", render_hook_script(hook.name, own_script))


def _is_ours(hook: Path) -> bool:
    return _SIGNATURE in read_or_empty(hook)


def _build_kept_hook_command(script: str) -> str:
    """Return the shell command that runs a project's own hook, whose text is `script`.

    Many hooks look at their own name in `$0`, so a shell script is sourced under its original
    name. One that resolves its own path is executed directly.
    """
    shebang = re.match(_SHELL_SHEBANG, script)
    if shebang and not re.search("readlink|realpath|BASH_SOURCE", script):
        return f"""{shebang[1]} -c '. "$0{_KEPT_SUFFIX}"' "$hook\""""
    return f'"$hook{_KEPT_SUFFIX}"'
