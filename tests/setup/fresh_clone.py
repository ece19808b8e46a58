"""A project with committed hooks, and a teammate who has cloned it and installed nothing."""

import json
import os
import shutil
from dataclasses import replace

from tests.world import BIN, BLOCKS, NPM

URL = "git+https://example.com/team/team-pitfalls"
# It stands in for the network: an "installation" runs the code under test.
UV = f"""#!/bin/sh
case $1 in
venv) for folder; do :; done; mkdir -p "$folder/bin"; ln -s {BIN}/python "$folder/bin/python" ;;
pip)
    echo "$5" >> "$HOME/installs"
    while [ -e "$HOME/slow" ]; do sleep 0.1; done
    [ ! -e "$HOME/offline" ] || {{ echo 'error: no "network" \\ here'; exit 2; }}
    ln -s {BIN}/pitfalls "$5/bin/pitfalls" ;;
esac
"""
_TOOLS = [
    "cat",
    "cut",
    "dirname",
    "git",
    "grep",
    "head",
    "ln",
    "make",
    "mkdir",
    "mv",
    "readlink",
    "rm",
    "sed",
    "sh",
    "sleep",
    "sort",
    "touch",
    "tr",
]


def set_up_project(world, *clients, pin=f"{URL}@{'a' * 40}"):
    """What the first person does."""
    first = replace(world, env=world.env | {"PITFALLS_KB": None})
    first.pitfalls("init")
    first.pitfalls("install", *clients, "--project")
    first.add("deps.bun", "Use bun.", "--why", "It broke the lockfile.", *NPM, *BLOCKS)
    first.write(".lessons/scripts/requirements.txt", f"{pin}\n")
    first.commit()
    return first


def clone_for_a_teammate(first):
    """Their PATH has Git, the shell's tools and our stand-in for uv, and no Python."""
    tools = first.root / "tools"
    first.write("uv", UV, tools).chmod(0o755)
    for name in _TOOLS:
        (tools / name).symlink_to(shutil.which(name))
    home, project = first.root / "their home", first.root / "their work" / "shop"
    home.mkdir()
    shutil.copy(first.home / ".gitconfig", home)
    first.git("clone", "-q", first.project, project)
    return replace(first, project=project, env=first.env | {"HOME": home, "PATH": tools})


def hook_line(world, name, file=".claude/settings.json", base=None):
    hooks = json.loads(((base or world.project) / file).read_text())["hooks"]
    group = hooks[name][0]
    return group.get("hooks", [group])[0]["command"]


def event(world, name, cwd=None, session="one", **fields):
    where = os.fspath(cwd or world.project)
    return json.dumps({"hook_event_name": name, "session_id": session, "cwd": where, **fields})


def send(world, name, cwd=None, file=".claude/settings.json", **fields):
    """Run the committed line for an event, as the client would."""
    line = hook_line(world, name, file)
    return world.run("sh", "-c", line, cwd=cwd, stdin=event(world, name, cwd, **fields)).out


def shell(world, command, **options):
    return send(world, "PreToolUse", tool_name="Bash", tool_input={"command": command}, **options)


def count_installs(world):
    log = world.home / "installs"
    return len(log.read_text().splitlines()) if log.exists() else 0
