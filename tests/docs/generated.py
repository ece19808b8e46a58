"""`make docs`: writes the files that are generated from the code."""

import json
from html import escape

import click

from team_pitfalls.commands.cli import cli
from team_pitfalls.knowledge.markdown.schemas import lesson_schema, plan_schema
from tests.docs.markdown import read_code_blocks
from tests.world import ROOT

INTRO = """\
# Commands

Generated from `--help` by `make docs`.

Data goes to stdout and messages to stderr. `--json` prints one object, to which later releases may
add keys; a refusal is `{"error": {"code", "message"}}`.

| Exit code | Meaning |
|---|---|
| 0 | fine |
| 1 | a finding: a lint error, a broken constraint, a conflict, a stale export, a failed diagnosis |
| 2 | refused, and nothing changed |

`verify` exits as its command did, and `hook` always exits 0.

For completion of verbs, flags and keys, put this in `~/.bashrc`; zsh takes `zsh_source`:

```sh
eval "$(_PITFALLS_COMPLETE=bash_source pitfalls)"
```
"""
COLOURS_BY_LINE_START = {
    "$ ": "#7ee787",
    "    --": "#7ee787",
    "blocked": "#ff7b72",
    "# ": "#8b949e",
}
TEXT_COLOUR = "#e6edf3"
TOP_MARGIN = 56
LINE_HEIGHT = 21


def render_command_reference():
    context = click.Context(cli, info_name="pitfalls")
    return "\n".join([INTRO, *_render_help_sections(cli, context)])


def _render_help_sections(group, group_context):
    for name in group.list_commands(group_context):
        command = group.get_command(group_context, name)
        context = click.Context(command, group_context, name, terminal_width=96)
        if isinstance(command, click.Group):
            yield from _render_help_sections(command, context)
        else:
            title = context.command_path.removeprefix("pitfalls ")
            yield f"## {title}\n\n```text\n{command.get_help(context)}\n```\n"


def render_terminal_picture():
    """Draw two steps of the tutorial. A test runs those, so the picture shows real output."""
    blocks = read_code_blocks("docs/tutorial.md", "console")
    saving = blocks[1].splitlines()
    denial = blocks[-1].splitlines()[-3:]
    lines = [
        "You: No, we never use npm here. It broke the lockfile. Use pnpm.",
        "",
        "# Your agent saves that:",
        *saving,
        "",
        "# The next day, a teammate's agent tries `npm install dayjs`, and is told:",
        *denial,
    ]

    height = TOP_MARGIN + len(lines) * LINE_HEIGHT
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 830 {height}"'
        ' width="830" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">',
        '<rect width="100%" height="100%" rx="8" fill="#161b22"/>',
    ]
    for button_x in 26, 46, 66:
        elements.append(f'<circle cx="{button_x}" cy="20" r="6" fill="#484f58"/>')
    for number, line in enumerate(lines):
        y = TOP_MARGIN + number * LINE_HEIGHT
        attributes = f'x="20" y="{y}" xml:space="preserve" fill="{_choose_colour(line)}"'
        elements.append(f"<text {attributes}>{escape(line)}</text>")
    elements.append("</svg>")
    return "\n".join(elements) + "\n"


def _choose_colour(line):
    for start, colour in COLOURS_BY_LINE_START.items():
        if line.startswith(start):
            return colour
    return TEXT_COLOUR


def _render_json(schema):
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


RENDERERS = {
    "docs/commands.md": render_command_reference,
    "docs/demo.svg": render_terminal_picture,
    "templates/entry.schema.json": lambda: _render_json(lesson_schema()),
    "templates/plan.schema.json": lambda: _render_json(plan_schema()),
}

if __name__ == "__main__":
    for path, render in RENDERERS.items():
        (ROOT / path).write_text(render())
