"""What a shell line's commits and pushes would carry, worked out before the line runs.

In `git add src && git commit -m x && git push`, the commit carries what is staged now and the
files in src, and the push carries the branch with that commit on top.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from team_pitfalls.checks.shell.arguments import Arguments, read_arguments
from team_pitfalls.checks.shell.command import UNKNOWN, Command
from team_pitfalls.checks.shell.script import Script
from team_pitfalls.enforce.actions import is_commit_or_push, make_file_action
from team_pitfalls.enforce.enforcer import Enforcer
from team_pitfalls.enforce.predicted_writes import PlannedFiles
from team_pitfalls.enforce.project_context import ProjectContext
from team_pitfalls.git.branch import Branch, find_branch, find_branch_against
from team_pitfalls.git.changes import Files, Tree, compare_with_head, read_staged_tree
from team_pitfalls.git.content import on_disk
from team_pitfalls.git.facts import current_branch, resolve_commit
from team_pitfalls.git.run import GitFailed, build_no_programs_env, git_paths

_EVERYTHING = ":/"  # as a pathspec
_UNTRACKED_FLAGS = ["--others", "--exclude-standard"]
_UNPREDICTABLE_MESSAGE = "the line takes commits back first, so what it then carries is not known"


class GitLineSimulator:
    """Simulates the Git commands that a shell line runs in one project.

    `committed` is the tree of the line's last commit so far.
    """

    def __init__(self, enforcer: Enforcer, script: Script) -> None:
        self._enforcer = enforcer
        self._scope = enforcer.scope
        self._root = enforcer.scope.require_project()
        self._script = script
        self._staged = read_staged_tree(self._root)
        self._uncertain: set[str] = set()  # files that the line changes in a way not known
        self.committed: Tree | None = None

    def check(self, commands: Sequence[Command]) -> None:
        """Judge each commit and push.

        Violations in files whose content is uncertain are dropped, since the line may fix them.
        """
        earlier_count = len(self._enforcer.found)
        last_position = max(command.position for command in commands if is_commit_or_push(command))
        for command in commands:
            arguments = read_arguments(command.words)
            if arguments.previews or command.position > last_position:
                continue
            if _is_unpredictable(arguments):
                self._enforcer.unchecked.add(_UNPREDICTABLE_MESSAGE)
                break
            self._simulate_command(command, arguments)
        violations = self._enforcer.found
        added = violations[earlier_count:]
        certain = [violation for violation in added if violation.path not in self._uncertain]
        violations[earlier_count:] = certain

    def _simulate_command(self, command: Command, arguments: Arguments) -> None:
        """Track the effect of one command, and judge it if it commits or publishes."""
        subcommand = _get_git_subcommand(arguments)
        if subcommand in ("add", "stage"):
            self._staged = self._staged.with_files(self._find_added_files(command, arguments))
        elif subcommand == "reset" or (subcommand == "restore" and arguments.has("--staged -S")):
            self._unstage(command, arguments)
        elif subcommand in ("checkout", "restore"):
            self._uncertain.update(self._list_files(command, arguments.own, "--cached"))
        elif subcommand == "stash" and arguments.own[:1] in ([], ["push"], ["save"]):
            self._uncertain.update(self._staged.files)
            self._uncertain.update(self._list_files(command, [_EVERYTHING], "--modified"))
        elif subcommand == "commit":
            self._commit(command, arguments)
        elif subcommand == "push":
            for source, target in self._list_pushed_branches(command, arguments):
                self._enforcer.check_branch(self._find_branch(source, target))
        elif arguments.name == "gh pr create":
            self._enforcer.check_branch(self._find_pull_request_branch(command, arguments))

    def _find_added_files(self, command: Command, arguments: Arguments) -> Files:
        """The files that a `git add` would stage."""
        pathspecs = arguments.own
        if not pathspecs and arguments.has("-A --all -u --update"):
            pathspecs = [_EVERYTHING]
        flags = ["--modified"]
        if not arguments.has("-u --update"):
            flags += ["--others"] if arguments.has("-f --force") else _UNTRACKED_FLAGS
        return self._read_from_disk(self._list_files(command, pathspecs, *flags))

    def _unstage(self, command: Command, arguments: Arguments) -> None:
        pathspecs = [word for word in arguments.own if word != "HEAD"] or [_EVERYTHING]
        unstaged = set(self._list_files(command, pathspecs, "--cached"))
        files = {
            path: content for path, content in self._staged.files.items() if path not in unstaged
        }
        self._staged = Tree(self._staged.commit, files)

    def _commit(self, command: Command, arguments: Arguments) -> None:
        tree = self._staged
        if arguments.own:
            named = self._list_files(command, arguments.own, "--cached")
            if not arguments.has("-i --include"):  # `git commit PATH` ignores what else is staged
                tree = self.committed or Tree(tree.commit)
            tree = tree.with_files(self._read_from_disk(named))
        elif arguments.has("-a --all"):
            modified = self._list_files(command, [_EVERYTHING], "--modified")
            tree = tree.with_files(self._read_from_disk(modified))
        self.committed = tree.with_files(self._find_earlier_writes(command))
        changes = compare_with_head(self._root, self.committed)
        self._enforcer.check(
            make_file_action(self._scope, changes, self._find_branch_name(command))
        )

    def _find_earlier_writes(self, command: Command) -> Files:
        """The project's files that the line writes before a command runs."""
        planned = PlannedFiles(self._scope)
        for write in self._script.writes:
            if write.position < command.position:
                planned.write(write)
        files = {}
        for change in planned.changes():
            if change.after and change.after.is_guess:
                self._uncertain.add(change.path)
            if not change.path.startswith("/"):
                files[change.path] = change.after
        return files

    def _list_pushed_branches(
        self, command: Command, arguments: Arguments
    ) -> list[tuple[str, str]]:
        """The local and the remote name of each branch."""
        refspecs = arguments.own[1:]
        if arguments.has("-d --delete") or (arguments.has("--tags") and not refspecs):
            return []
        branches = []
        for refspec in refspecs or ["HEAD"]:
            source, _, target = refspec.removeprefix("+").partition(":")
            if source == "HEAD" or UNKNOWN in source:
                source = self._find_branch_name(command) or "HEAD"
            if source and not resolve_commit(self._root, f"refs/tags/{source}"):
                branches.append((_shorten_ref(source), _shorten_ref(target)))
        return branches

    def _find_pull_request_branch(self, command: Command, arguments: Arguments) -> Branch:
        """The branch that `gh pr create` would propose, compared with its base."""
        heads = arguments.values("-H --head")
        name = heads[0] if heads and heads[0] else self._find_branch_name(command)
        for base in arguments.values("-B --base"):
            for ref in f"origin/{base}", base:
                if UNKNOWN not in ref and resolve_commit(self._root, ref):
                    return find_branch_against(self._root, self._find_tip(name), ref)
        return self._find_branch(name, "")

    def _find_branch(self, name: str, pushed_as: str) -> Branch:
        return find_branch(self._root, self._find_tip(name), name, pushed_as)

    def _find_tip(self, name: str) -> Tree:
        """The tree at a branch's tip. A missing branch is one that the line creates from HEAD."""
        commit = None if UNKNOWN in name else resolve_commit(self._root, name)
        if commit in (None, self._staged.commit) or name == current_branch(self._root):
            return self.committed or Tree(self._staged.commit)
        return Tree(commit)

    def _find_branch_name(self, command: Command) -> str:
        return ProjectContext(self._scope, self._script).branch(command) or ""

    def _list_files(self, command: Command, pathspecs: list[str], *flags: str) -> list[str]:
        """The files that some pathspecs match, according to `git ls-files`."""
        known = [pathspec for pathspec in pathspecs if UNKNOWN not in pathspec]
        folder = Path(self._scope.cwd, os.path.expanduser(command.cwd))
        if not known or UNKNOWN in command.cwd or not folder.is_dir():
            return []
        env = {**build_no_programs_env(self._root), "GIT_LITERAL_PATHSPECS": "0"}
        try:
            listed = git_paths(folder, "ls-files", "--full-name", *flags, "--", *known, env=env)
        except GitFailed:  # the line's own command will fail in the same way
            return []
        return [path.removesuffix("/") for path in listed]

    def _read_from_disk(self, paths: list[str]) -> Files:
        return {path: on_disk(self._root, path) for path in paths}


def _get_git_subcommand(arguments: Arguments) -> str:
    program, _, subcommand = arguments.name.partition(" ")
    return subcommand if program == "git" else ""


def _is_unpredictable(arguments: Arguments) -> bool:
    """Whether a command may undo a violation, in a way that only running it would show."""
    subcommand = _get_git_subcommand(arguments)
    if subcommand == "reset":
        goes_back = any(word.startswith(("HEAD~", "HEAD^", "origin/")) for word in arguments.own)
        return goes_back or arguments.has("--hard")
    return subcommand == "revert"


def _shorten_ref(ref: str) -> str:
    return "" if UNKNOWN in ref else ref.removeprefix("refs/heads/")
