"""`pitfalls init`."""

import shlex
from datetime import UTC, datetime
from pathlib import Path

import click

from team_pitfalls.agents.clients.table import CLIENTS
from team_pitfalls.agents.setup.init import init
from team_pitfalls.agents.setup.project_hooks import (
    ProjectHooks,
    accept_launcher,
    add_project_hooks,
)
from team_pitfalls.agents.setup.upgrade import upgrade, upgrade_team_lessons
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.names import IN_PROJECT, REQUIREMENTS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import make_relative_path
from team_pitfalls.base.text import format_count
from team_pitfalls.commands import options
from team_pitfalls.commands.output import print_json, say, warn
from team_pitfalls.git.facts import resolve_commit
from team_pitfalls.git.run import require_recent_git
from team_pitfalls.knowledge.layers.finding import explain_sparse_checkout, is_kb
from team_pitfalls.knowledge.layers.scope import find_project_at, find_scope
from team_pitfalls.knowledge.pin import explain_unreachable_pin
from team_pitfalls.knowledge.writer.starter import plan_starter_lessons
from team_pitfalls.knowledge.writer.writer import write
from team_pitfalls.state.file_copies import delete_public_copies
from team_pitfalls.state.places import PROJECT, classify_kb


@options.verb("init", "init --starter", "init ~/lessons", scope=False)
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
@options.starter
@click.option("--no-hooks", is_flag=True, help="Add no client's hooks to the project.")
@options.as_json
def command(folder: Path | None, starter: bool, no_hooks: bool, as_json: bool) -> None:
    """Make a knowledge base: this project's, or with DIR one for several repositories.

    A project's lies in .lessons/, comes with hooks, and is shared by the project's own commits.
    Run again, this brings it up to this release.
    """
    require_recent_git()
    kb_flag = click.get_current_context().params["kb"]  # Every verb accepts it.
    named = {Path(name).expanduser().resolve() for name in (folder, kb_flag) if name}
    if len(named) > 1:
        raise Refusal("usage", "DIR and --kb name different folders. Give one of them.")
    kb = named.pop() if named else _choose_project_kb_folder()
    is_project_kb = classify_kb(kb) == PROJECT
    is_project_root = find_project_at(kb) == kb and resolve_commit(kb, "HEAD")
    if is_project_kb:
        sparse_checkout_problem = explain_sparse_checkout(kb.parent)
        if sparse_checkout_problem:
            raise Refusal("exists", sparse_checkout_problem)

    is_upgrade = is_kb(kb)
    if is_upgrade:
        files, edited_files = upgrade(kb) if is_project_kb else upgrade_team_lessons(kb)
    else:
        files = init(kb)
        edited_files = []
    hooks = ProjectHooks([], [], [])
    if is_project_kb:
        accept_launcher(kb.parent)
        delete_public_copies(kb.parent)
    if is_project_kb and not no_hooks:
        hooks = add_project_hooks(kb.parent)
    files += hooks.written
    if as_json:
        names = [make_relative_path(file, kb) for file in files]
        print_json({"kb": str(kb), "files": names, "hooks": hooks.clients})
    elif is_upgrade:
        click.echo(f"Brought {kb} up to this release: {format_count(len(files), 'file')} changed")
    else:
        click.echo(f"Made a knowledge base in {kb}")
    if starter:
        scope = find_scope(str(kb), str(kb))
        now = datetime.now(UTC)
        written = write(scope, plan_starter_lessons(scope, now), now)
        count = format_count(len(written.outcomes), "general lesson")
        say(f"Added {count}. See them: pitfalls list")

    if is_project_kb:
        _print_next_steps(kb.parent, hooks, files)
    elif not is_upgrade:
        say(f"Next: pitfalls install --kb {shlex.quote(str(folder or kb_flag))}")
    say(f"To check the lesson files from here: {_format_lint_command(kb)}")
    if is_project_root and not is_upgrade:
        say(f"If you meant lessons for this project alone, `pitfalls init` makes {IN_PROJECT}/.")
    for message in hooks.warnings:
        warn(message)
    for file in edited_files:
        warn(f"{make_relative_path(file)} was edited, so it stays; to renew it, delete it first")
    pin_problem = explain_unreachable_pin(read_or_empty(kb / REQUIREMENTS))
    if pin_problem:
        warn(f"{make_relative_path(kb / REQUIREMENTS)} {pin_problem}")


def _print_next_steps(project: Path, hooks: ProjectHooks, files: list[Path]) -> None:
    if hooks.clients:
        say(f"The project has hooks for: {', '.join(hooks.clients)}. Every clone gets them.")
        say("They come with the skill, and with permission for agents to read and record lessons.")
    supported = [name for name, client in CLIENTS.items() if client.config.project_markers]
    other_clients = [name for name in supported if name not in hooks.clients]
    if other_clients:
        say(f"To add hooks for {', '.join(other_clients)}: pitfalls install NAME --project")
    for name in hooks.clients:
        if CLIENTS[name].config.needs_approval:
            say(CLIENTS[name].config.needs_approval)
    top_level_names = {file.relative_to(project).parts[0] for file in files}
    if top_level_names:
        say(f"Next: commit {', '.join(sorted(top_level_names))}.")


def _format_lint_command(kb: Path) -> str:
    """Point `make` at the knowledge base, since the project's own Makefile lacks the target."""
    folder = make_relative_path(kb)
    if folder == ".":
        return "make lint-pitfalls"
    return f"make -C {shlex.quote(folder)} lint-pitfalls"


def _choose_project_kb_folder() -> Path:
    project = find_project_at(Path.cwd())
    if project is None:
        hint = "Run it in a project, or name a folder: pitfalls init DIR"
        raise Refusal("no-repo", f"This folder is in no Git repository. {hint}")
    if (project / IN_PROJECT).is_symlink():
        raise Refusal("exists", f"{IN_PROJECT} is a link, which would not be followed. Remove it.")
    return project / IN_PROJECT
