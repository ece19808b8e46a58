"""The import direction between folders, and what a hook may import."""

import ast
import json
import re

import pytest

from tests.world import BLOCKS, NPM, ROOT

FOLDERS = sorted(path.parent.name for path in ROOT.glob("scripts/team_pitfalls/*/__init__.py"))
SLOW = {"click", "frontmatter", "git", "jsonschema", "markdown_it", "pathspec", "filelock"}


@pytest.mark.parametrize("folder", FOLDERS)
def test_only_commands_import_click(folder):
    files = list((ROOT / "scripts/team_pitfalls" / folder).glob("*.py"))
    names = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names |= {tuple((start + alias.name).split(".")[:2]) for alias in node.names}
    assert any(name[0] == "click" for name in names) == (folder == "commands")


@pytest.mark.parametrize(
    ("event", "command", "spared"),
    [
        ("PreToolUse", "ls", {"typing", "pathlib", "sqlite3", "tree_sitter", "subprocess"}),
        ("PreToolUse", "npm i", {"re2", "subprocess", "dataclasses"}),
        ("UserPromptSubmit", "", {"tree_sitter", "subprocess", "dataclasses"}),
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
