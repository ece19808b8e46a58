"""A project that runs Prettier on everything must not find our files changed by it."""

import os
import shutil

import pytest

PRETTIER = shutil.which("prettier")

# All but the last of these hold characters that have a meaning in Markdown.
RULES = [
    "Keep __init__.py empty.",
    "Ignore *.pyc and *.log, and 2 * 3.",
    "Write *this*, [that] and a_b_ & c; see <br> and @me.",
    "1. Use ``a ` b`` and C:\\Users\\_x.",
    "不要改 __all__，也不要用 `print`。",
    "Plain words.",
]
EXPORT_FLAGS = [
    [],
    ["--into", "RULES.md"],
    ["--for", "copilot"],
    ["--skill", "py-lessons", "--area", "py"],
]

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not PRETTIER, reason="needs Prettier")]


def test_prettier_changes_none_of_the_files_that_we_write(world):
    # The knowledge base is inside the project, so that Prettier formats the lessons too.
    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    world.pitfalls("install", "claude", "codex", "cursor", "copilot", "opencode", "--project")
    lessons = [{"key": f"py.k{number}", "rule": rule} for number, rule in enumerate(RULES)]
    world.apply(*lessons)
    world.add("git.scoped", "Plain again.", "--path", "src/__gen__/**")

    # The first round creates the files, and the second updates them.
    for flags in EXPORT_FLAGS * 2:
        world.pitfalls("export", *flags)
    world.commit()

    world.run(PRETTIER, "--write", ".", env={"PATH": os.environ["PATH"]})

    assert world.git("diff") == ""
    world.pitfalls("lint")
    for flags in EXPORT_FLAGS:
        world.pitfalls("export", *flags, "--check")
