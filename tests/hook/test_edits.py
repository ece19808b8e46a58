"""A line is added, or is not, whichever tool makes the change."""

import json
import shlex

import pytest

from tests.hook.events import Client
from tests.world import BLOCKS, path_check

OLD = "a()\nconsole.log(1)\nb()\n"
LOGS = "--forbid-text", r"console\.log", "--catches", "console.log", "--allows", "x"


def tool(world, host, name, event="PreToolUse", **given):
    return Client(world, host).send(event, tool_name=name, tool_input=given)


def by_each_tool(world, new):
    """Whether each way of turning OLD into a new text is denied."""
    replacement = {"file_path": "a.js", "old_string": OLD, "new_string": new}
    signed = [f"-{line}" for line in OLD.splitlines()] + [f"+{line}" for line in new.splitlines()]
    patch = "\n".join(["*** Begin Patch", "*** Update File: a.js", "@@", *signed, "*** End Patch"])
    replies = [
        tool(world, "claude", "Write", file_path="a.js", content=new),
        tool(world, "claude", "Edit", **replacement),
        tool(world, "gemini", "replace", **replacement),
        tool(world, "codex", "apply_patch", command=patch),
        Client(world, "claude").shell(f"cat > a.js <<'END'\n{new}END"),
        Client(world, "claude").shell(f"rm a.js; printf %s {shlex.quote(new)} >> a.js"),
    ]
    world.write("a.js", new)
    by_git = world.pitfalls("check", code=None).code == 1
    return [*(bool(reply.block) for reply in replies), by_git]


@pytest.mark.parametrize("saved", [OLD, "\ufeff" + OLD.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("new", "denied"),
    [
        ("c()\nconsole.log(1)\nd()\n", False),
        ("console.log(1)\nb()\na()\n", False),
        (OLD + "console.log(1)\n", True),
        ("a()\nconsole.log(2)\nb()\n", True),
    ],
)
def test_every_tool_and_git_agree(world, saved, new, denied):
    world.write("a.js", saved)
    world.commit()
    world.add("js.log", "No logs.", *LOGS, *BLOCKS)
    assert by_each_tool(world, new) == [denied] * 7


def test_whole_lines_are_judged_though_an_edit_gives_a_part(world):
    world.add("js.log", "No logs.", *LOGS, *BLOCKS)
    world.write("a.js", "console.warn(1)\n")
    assert tool(
        world, "claude", "Edit", file_path="a.js", old_string="warn", new_string="log"
    ).block


def test_a_cell_is_held_against_its_old_source(world):
    world.add("js.log", "No logs.", *LOGS, *BLOCKS)
    world.write(
        "n.ipynb", json.dumps({"cells": [{"id": "c", "source": ["console.log(1)\n", "x"]}]})
    )
    cell = {"notebook_path": "n.ipynb", "cell_id": "c", "new_source": "console.log(1)\ny"}
    assert not tool(world, "claude", "NotebookEdit", **cell).block
    assert tool(world, "claude", "NotebookEdit", **cell, edit_mode="insert").block


@pytest.mark.parametrize(("new", "warned"), [(OLD + "c()\n", False), (OLD + OLD, True)])
def test_a_warning_after_the_edit_is_about_what_it_added(world, new, warned):
    world.add("js.log", "No logs.", *LOGS)
    world.write("a.js", OLD)
    tool(world, "gemini", "write_file", file_path="a.js", content=new)
    world.write("a.js", new)
    after = tool(world, "gemini", "write_file", "PostToolUse", file_path="a.js", content=new)
    assert ("No logs." in after.context) == warned


def test_a_file_in_a_submodule_answers_to_both_projects(world):
    world.commit(cwd=world.repo("lib"))
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "../lib", "vendor/lib")
    world.add("deps.frozen", "No.", *path_check("vendor/**/*.c", "vendor/a.c"), *BLOCKS)
    world.add("lib.frozen", "No.", *path_check("/api.h", "api.h"), *BLOCKS, "--repo", "lib")
    for cwd in world.project, world.project / "vendor/lib":
        client = Client(world, "claude", cwd=cwd)
        assert "deps.frozen" in client.edit("vendor/lib/a.c").block
        assert "lib.frozen" in client.edit("vendor/lib/api.h").block
        assert not client.edit("vendor/lib/README").block
    assert "deps.frozen" in client.shell("touch a.c").block
