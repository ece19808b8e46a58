"""The import direction between folders, and what a hook may import."""

import ast
import json
import re

import pytest

from team_pitfalls.clients.table import CLIENTS
from tests.world import BLOCKS, NPM, ROOT

PACKAGE = ROOT / "scripts/team_pitfalls"
# docs/architecture.md lists the folders in their order.
FOLDERS = re.findall(r"(?m)^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text())
SLOW = {"click", "frontmatter", "git", "jsonschema", "markdown_it", "pathspec", "tree_sitter"}


def nodes_in(folder):
    for file in (PACKAGE / folder).rglob("*.py"):
        yield from ast.walk(ast.parse(file.read_bytes()))


def imports_in(folder):
    names = set()
    for node in nodes_in(folder):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return names


def texts_in(folder):
    return {node.value for node in nodes_in(folder) if isinstance(node, ast.Constant)}


def test_the_docs_list_every_folder():
    assert sorted(FOLDERS) == sorted(file.parent.name for file in PACKAGE.glob("*/__init__.py"))


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_those_above_it(folder):
    used = {name.split(".")[1] for name in imports_in(folder) if name.startswith("team_pitfalls.")}
    assert used <= set(FOLDERS[: FOLDERS.index(folder) + 1])


@pytest.mark.parametrize(("library", "home"), [("click", "commands"), ("git", "git")])
def test_a_library_has_one_home(library, home):
    users = [f for f in FOLDERS if library in {name.split(".")[0] for name in imports_in(f)}]
    assert users == [home]


@pytest.mark.parametrize("word", ["hookSpecificOutput", "systemMessage", "tool_input", *CLIENTS])
def test_only_the_adapters_know_how_a_client_spells_things(word):
    assert [folder for folder in FOLDERS if word in texts_in(folder)] == ["clients"]


@pytest.mark.parametrize(
    ("event", "command", "spared"),
    [
        ("PreToolUse", "ls", {"typing", "pathlib", "sqlite3", "subprocess"}),
        ("PreToolUse", "npm i", {"re2", "sqlite3", "subprocess", "dataclasses"}),
        ("UserPromptSubmit", "", {"subprocess", "dataclasses"}),
    ],
)
def test_a_hook_imports_only_what_its_event_needs(world, event, command, spared):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    payload = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}}
    options = {"stdin": json.dumps(payload | {"prompt": "Hi"}), "env": {"PYTHONVERBOSE": "1"}}
    done = [world.cold.pitfalls("hook", "claude", **options) for _ in range(2)][-1]
    imported = set(re.findall(r"(?m)^import '(\w+)", done.err.partition("import 'site'")[2]))
    assert "json" in imported and "systemMessage" not in done.json
    assert not imported & (SLOW | spared)


def test_only_one_module_asks_which_system_this_is():
    asks = r"sys\.platform|os\.name\b|platform\.system|os\.fork|fcntl|msvcrt|start_new_session"
    files = [file for file in PACKAGE.rglob("*.py") if re.search(asks, file.read_text())]
    assert files == [PACKAGE / "base/system.py"]
