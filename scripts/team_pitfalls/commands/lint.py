"""`pitfalls lint`."""

from pathlib import Path

import click

from team_pitfalls.authoring.lint import lint
from team_pitfalls.authoring.mending import mend
from team_pitfalls.base.fault import Fault
from team_pitfalls.base.system import relative_path
from team_pitfalls.base.text import counted
from team_pitfalls.commands import options
from team_pitfalls.commands.output import annotation, print_json, say
from team_pitfalls.store.scope import Scope, project_at


@options.verb("lint --fix", "lint --format github", lenient=True)
@click.option("--fix", is_flag=True, help="Normalise, reindex, and finish a merge of Git's.")
@options.output_format
@options.personal
@options.as_json
def command(scope: Scope, fix: bool, format: str, as_json: bool) -> None:
    """Check the lesson files themselves, in each knowledge base."""
    faults: list[Fault] = []
    fixed = []
    lessons = 0
    for base in scope.bases:
        # With several, a path from the knowledge base would not say which.
        folder = f"{relative_path(base.folder)}/" if len(scope.bases) > 1 else ""
        fixed += [folder + path for path in (_fix(base.folder) if fix else ())]
        found, count = lint(base.folder)
        lessons += count
        for fault in found:
            faults.append(fault._replace(path=folder + fault.path))
            if not as_json:
                click.echo(
                    _annotated(fault, base.folder) if format == "github" else _plain(faults[-1])
                )

    if as_json:
        listed = [fault._asdict() for fault in faults]
        print_json({"faults": listed, "fixed": fixed, "entries": lessons})
    for path in fixed:
        say(f"Fixed {path}")
    errors = len([fault for fault in faults if fault.severity == "error"])
    warnings = len(faults) - errors
    say(f"{counted(lessons, 'lesson')}, {counted(errors, 'error')}, {counted(warnings, 'warning')}")
    if errors:
        raise SystemExit(1)


def _fix(kb: Path) -> list[str]:
    from team_pitfalls.team.resolve import resolve  # a plain lint has no use for Git

    return list(dict.fromkeys(resolve(kb) + mend(kb)))


def _plain(fault: Fault) -> str:
    return f"{fault} (warning)" if fault.severity == "warning" else str(fault)


def _annotated(fault: Fault, kb: Path) -> str:
    path = relative_path(kb / fault.path, project_at(kb) or kb)
    # GitHub annotates only ten, and its log shows the others without their file and line.
    message = str(fault._replace(path=path))
    return annotation(fault.severity, fault.code, message, path, fault.line)
