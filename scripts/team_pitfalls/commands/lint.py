"""`pitfalls lint`."""

from pathlib import Path

import click

from team_pitfalls.base.fault import Fault
from team_pitfalls.base.system import make_relative_path
from team_pitfalls.base.text import format_count
from team_pitfalls.commands import options
from team_pitfalls.commands.output import format_github_annotation, print_json, say
from team_pitfalls.knowledge.layers.scope import Scope, find_project_at
from team_pitfalls.knowledge.writer.lint import lint
from team_pitfalls.knowledge.writer.lint_fix import mend


@options.verb("lint --fix", "lint --format github", lenient=True)
@click.option("--fix", is_flag=True, help="Normalise, reindex, and finish a merge of Git's.")
@options.output_format
@options.personal
@options.as_json
def command(scope: Scope, fix: bool, format: str, as_json: bool) -> None:
    """Check the lesson files themselves, in each knowledge base."""
    faults: list[Fault] = []
    fixed_paths = []
    lesson_count = 0
    for base in scope.bases:
        # With several knowledge bases, a path needs a prefix that says which one it is in.
        prefix = f"{make_relative_path(base.folder)}/" if len(scope.bases) > 1 else ""
        if fix:
            fixed_paths += [prefix + path for path in _fix(base.folder)]
        kb_faults, kb_lesson_count = lint(base.folder)
        lesson_count += kb_lesson_count
        for fault in kb_faults:
            prefixed_fault = fault._replace(path=prefix + fault.path)
            faults.append(prefixed_fault)
            if as_json:
                continue
            if format == "github":
                click.echo(_format_for_github(fault, base.folder))
            else:
                click.echo(_format_as_text(prefixed_fault))

    if as_json:
        faults_json = [fault._asdict() for fault in faults]
        print_json({"faults": faults_json, "fixed": fixed_paths, "entries": lesson_count})
    for path in fixed_paths:
        say(f"Fixed {path}")
    error_count = len([fault for fault in faults if fault.severity == "error"])
    warning_count = len(faults) - error_count
    totals = [
        format_count(lesson_count, "lesson"),
        format_count(error_count, "error"),
        format_count(warning_count, "warning"),
    ]
    say(", ".join(totals))
    if error_count:
        raise SystemExit(1)


def _fix(kb: Path) -> list[str]:
    """Finish a Git merge and normalise the files. Return each changed path once."""
    # Imported here, since lint without --fix does not need Git.
    from team_pitfalls.team.sync.finish_git_merge import resolve

    return list(dict.fromkeys(resolve(kb) + mend(kb)))


def _format_as_text(fault: Fault) -> str:
    return f"{fault} (warning)" if fault.severity == "warning" else str(fault)


def _format_for_github(fault: Fault, kb: Path) -> str:
    path = make_relative_path(kb / fault.path, find_project_at(kb) or kb)
    # GitHub shows only ten annotations, and logs the rest without their file and line. So the
    # message repeats both.
    message = str(fault._replace(path=path))
    return format_github_annotation(fault.severity, fault.code, message, path, fault.line)
