"""A check on text catches the lines that an edit adds, whichever tool makes the edit."""

import json
import shlex

import pytest

from tests.agents.hook.events import Client
from tests.world import BLOCKS, path_check

OLD_TEXT = "a()\nconsole.log(1)\nb()\n"
OLD_TEXT_FROM_WINDOWS = "\ufeff" + OLD_TEXT.replace("\n", "\r\n")
NO_LOGS = "--forbid-text", r"console\.log", "--catches", "console.log", "--allows", "x"


@pytest.fixture(scope="module")
def logs_template(template, tmp_path_factory):
    world = template.copy_to(tmp_path_factory.mktemp("logs"))
    world.add("js.log", "No logs.", *NO_LOGS, *BLOCKS)
    return world


@pytest.fixture
def guarded_world(logs_template, tmp_path):
    """A world with a constraint against `console.log`."""
    return logs_template.copy_to(tmp_path)


def call_tool(client, name, event="PreToolUse", **tool_input):
    return client.send(event, tool_name=name, tool_input=tool_input)


def build_patch(new_text):
    """Return a patch for Codex that replaces all of a.js."""
    removed = [f"-{line}" for line in OLD_TEXT.splitlines()]
    added = [f"+{line}" for line in new_text.splitlines()]
    lines = ["*** Begin Patch", "*** Update File: a.js", "@@", *removed, *added, "*** End Patch"]
    return "\n".join(lines)


def propose_with_each_tool(world, new_text):
    """Announce the same change to a.js in every way that an agent has, and return the replies."""
    claude = Client(world, "claude")
    gemini = Client(world, "gemini")
    codex = Client(world, "codex")
    replacement = {"file_path": "a.js", "old_string": OLD_TEXT, "new_string": new_text}
    return {
        "Write": call_tool(claude, "Write", file_path="a.js", content=new_text),
        "Edit": call_tool(claude, "Edit", **replacement),
        "replace": call_tool(gemini, "replace", **replacement),
        "apply_patch": call_tool(codex, "apply_patch", command=build_patch(new_text)),
        "cat": claude.shell(f"cat > a.js <<'END'\n{new_text}END"),
        "printf": claude.shell(f"rm a.js; printf %s {shlex.quote(new_text)} >> a.js"),
    }


@pytest.mark.parametrize("saved_text", [OLD_TEXT, OLD_TEXT_FROM_WINDOWS], ids=["LF", "BOM, CRLF"])
@pytest.mark.parametrize(
    ("new_text", "is_denied"),
    [
        pytest.param("c()\nconsole.log(1)\nd()\n", False, id="match kept"),
        pytest.param("console.log(1)\nb()\na()\n", False, id="match moved"),
        pytest.param(OLD_TEXT + "console.log(1)\n", True, id="match copied"),
        pytest.param("a()\nconsole.log(2)\nb()\n", True, id="match changed"),
    ],
)
def test_every_edit_tool_and_the_check_command_agree(
    guarded_world, saved_text, new_text, is_denied
):
    guarded_world.write("a.js", saved_text)
    guarded_world.commit()

    for tool, reply in propose_with_each_tool(guarded_world, new_text).items():
        assert bool(reply.block) == is_denied, tool

    guarded_world.write("a.js", new_text)
    guarded_world.pitfalls("check", code=1 if is_denied else 0)


def test_an_edit_of_part_of_a_line_is_judged_by_the_whole_line(guarded_world):
    guarded_world.write("a.js", "console.warn(1)\n")
    claude = Client(guarded_world, "claude")

    reply = call_tool(claude, "Edit", file_path="a.js", old_string="warn", new_string="log")

    assert reply.block


def test_a_notebook_cell_may_keep_its_old_match_but_a_new_cell_may_not_have_one(guarded_world):
    notebook = {"cells": [{"id": "c", "source": ["console.log(1)\n", "x"]}]}
    guarded_world.write("n.ipynb", json.dumps(notebook))
    claude = Client(guarded_world, "claude")
    edit = {"notebook_path": "n.ipynb", "cell_id": "c", "new_source": "console.log(1)\ny"}

    assert not call_tool(claude, "NotebookEdit", **edit).block
    assert call_tool(claude, "NotebookEdit", **edit, edit_mode="insert").block


@pytest.mark.parametrize(
    ("new_text", "is_warned"),
    [
        pytest.param(OLD_TEXT + "c()\n", False, id="match kept"),
        pytest.param(OLD_TEXT + OLD_TEXT, True, id="match added"),
    ],
)
def test_a_warning_after_an_edit_is_only_about_added_lines(world, new_text, is_warned):
    world.add("js.log", "No logs.", *NO_LOGS)
    world.write("a.js", OLD_TEXT)
    gemini = Client(world, "gemini")

    call_tool(gemini, "write_file", file_path="a.js", content=new_text)
    world.write("a.js", new_text)
    reply = call_tool(gemini, "write_file", "PostToolUse", file_path="a.js", content=new_text)

    assert ("No logs." in reply.context) == is_warned


def test_a_file_in_a_submodule_is_checked_by_the_lessons_of_both_repositories(world):
    library = world.repo("lib")
    world.commit(cwd=library)
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "../lib", "vendor/lib")
    world.add("deps.frozen", "No.", *path_check("vendor/**/*.c", "vendor/a.c"), *BLOCKS)
    world.add("lib.frozen", "No.", *path_check("/api.h", "api.h"), *BLOCKS, "--repo", "lib")
    in_project = Client(world, "claude")
    in_submodule = Client(world, "claude", cwd=world.project / "vendor/lib")

    for client in in_project, in_submodule:
        assert "deps.frozen" in client.edit("vendor/lib/a.c").block
        assert "lib.frozen" in client.edit("vendor/lib/api.h").block
        assert not client.edit("vendor/lib/README").block

    assert "deps.frozen" in in_submodule.shell("touch a.c").block
