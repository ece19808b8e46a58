"""`make docs`: the pages that follow from the code."""

import json
import re
from html import escape

import click

from team_pitfalls.commands.cli import cli
from team_pitfalls.formats.schemas import lesson_schema, plan_schema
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
COLOURS = {"$ ": "#7ee787", "    --": "#7ee787", "blocked": "#ff7b72", "# ": "#8b949e"}


def reference():
    def sections(group, parent):
        for name in group.list_commands(parent):
            command = group.get_command(parent, name)
            context = click.Context(command, parent, name, terminal_width=96)
            if isinstance(command, click.Group):
                yield from sections(command, context)
            else:
                title = context.command_path.removeprefix("pitfalls ")
                yield f"## {title}\n\n```text\n{command.get_help(context)}\n```\n"

    return "\n".join([INTRO, *sections(cli, click.Context(cli, info_name="pitfalls"))])


def console_blocks(page):
    return re.findall(r"(?ms)^```console\n(.*?)^```", (ROOT / page).read_text())


def picture():
    """Two steps of the tutorial, which a test runs."""
    blocks = [block.splitlines() for block in console_blocks("docs/tutorial.md")]
    lines = ["You: No, we never use npm here. It broke the lockfile. Use pnpm.", ""]
    lines += ["# Your agent saves that:", *blocks[1], ""]
    lines += ["# The next day, a teammate's agent tries `npm install dayjs`, and is told:"]
    lines += blocks[-1][-3:]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 830 {len(lines) * 21 + 56}"'
        ' width="830" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">',
        '<rect width="100%" height="100%" rx="8" fill="#161b22"/>',
        *(f'<circle cx="{x}" cy="20" r="6" fill="#484f58"/>' for x in (26, 46, 66)),
    ]
    for number, line in enumerate(lines):
        colour = next((COLOURS[start] for start in COLOURS if line.startswith(start)), "#e6edf3")
        place = f'x="20" y="{56 + number * 21}" xml:space="preserve"'
        parts.append(f'<text {place} fill="{colour}">{escape(line)}</text>')
    return "\n".join([*parts, "</svg>\n"])


def as_json(schema):
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


PAGES = {
    "docs/commands.md": reference,
    "docs/demo.svg": picture,
    "templates/entry.schema.json": lambda: as_json(lesson_schema()),
    "templates/plan.schema.json": lambda: as_json(plan_schema()),
}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (ROOT / name).write_text(make())
