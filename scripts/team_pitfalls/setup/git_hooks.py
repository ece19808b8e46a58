"""Git as a host: the hooks that `install git` writes, and what each of them checks."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from team_pitfalls.checks.action import Action, Command
from team_pitfalls.checks.judge import Violation, violations
from team_pitfalls.checks.passes import Passes
from team_pitfalls.enforce.actions import file_action, is_exempt
from team_pitfalls.git import changes
from team_pitfalls.git.run import git
from team_pitfalls.setup.steps import Step
from team_pitfalls.store.finding import read_or_empty
from team_pitfalls.store.view import View

NAMES = "pre-commit", "commit-msg", "pre-push"
COMMAND = "pitfalls.command"  # a Git setting, since a hooks folder may be shared
_KEPT = ".before-pitfalls"
_SIGNATURE = "# Written by `pitfalls install git`."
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
    return project / os.fsdecode(git(project, "rev-parse", "--git-path", "hooks")).rstrip("\n")


def is_ours(hook: Path) -> bool:
    """Whether `install git` wrote a hook."""
    return _SIGNATURE in read_or_empty(str(hook))


def install(project: Path) -> Iterator[Step]:
    """Our hooks, each of which runs the project's own first."""
    for name in NAMES:
        hook, kept = folder(project) / name, folder(project) / f"{name}{_KEPT}"
        if os.path.lexists(hook) and not is_ours(hook):
            if os.path.lexists(kept):
                yield Step(
                    kept.with_name(f"{kept.name}.old"), "set an older hook aside", source=kept
                )
            yield Step(kept, "keep the project's own hook, which still runs", source=hook)
        own = read_or_empty(str(kept if is_ours(hook) else hook))
        yield Step(hook, "add the hook", _SCRIPT.format(name=name, own=_runner(own)))


def uninstall(project: Path) -> list[Step]:
    """Our hooks gone, and the project's own back in their place."""
    hooks = filter(is_ours, (folder(project) / name for name in NAMES))
    pairs = ((hook, hook.with_name(hook.name + _KEPT)) for hook in hooks)
    return [
        Step(hook, "restore the project's own hook", source=kept)
        if os.path.lexists(kept)
        else Step(hook, "remove the hook")
        for hook, kept in pairs
    ]


def violations_at(view: View, name: str, args: Sequence[str], refs: str) -> list[Violation]:
    """What a commit, its message or a push breaks. Git does not tell a hook its own options."""
    scope, project = view.scope, view.scope.require_project()
    if name == "commit-msg":
        message = _message(project, scope.cwd / args[0])
        exempt = changes.merging(project) or is_exempt(message)
        return violations(view.enforced, Action(messages=[] if exempt else [message]))
    found, commands = [], [Command(("git", "commit"))]
    if name == "pre-commit":
        found = violations(view.enforced, file_action(scope, changes.staged(project)))
    else:
        branches = [row.split()[2].removeprefix("refs/heads/") for row in refs.splitlines() if row]
        commands = [Command(("git", "push", *args[:1], *branches))]
    evidence = (e for e in view.enforced if e.check and e.check.kind == "evidence")
    return found + violations(evidence, Action(commands, passed=Passes(scope.kb, project).passed))


def _runner(script: str) -> str:
    """How to start a kept hook. A shell script is sourced, since many look at their own name."""
    shell = re.match(
        r"#! ?(?:/usr/bin/env +)?((?:[\w/]*/)?(?:ba|da|z)?sh(?: -[a-z]+)?)[ \t]*\n", script
    )
    if shell and not re.search("readlink|realpath|BASH_SOURCE", script):
        return f"""{shell[1]} -c '. "$0{_KEPT}"' "$0\""""
    return f'"$0{_KEPT}"'


def _message(project: Path, file: Path) -> str:
    """A message as Git will store it. Comments are stripped only when an editor was opened."""
    typed = re.split(rb"(?m)^. -+ >8 -+\r?$", file.read_bytes())[0]
    flags = [] if os.environ.get("GIT_EDITOR") == ":" else ["--strip-comments"]
    return git(project, "stripspace", *flags, stdin=typed).decode("utf-8-sig", errors="replace")
