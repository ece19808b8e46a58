"""Our files survive the project's formatter."""

import os
import shutil

import pytest

PRETTIER = shutil.which("prettier")
RULES = [
    "Keep __init__.py empty.",
    "Ignore *.pyc and *.log, and 2 * 3.",
    "Write *this*, [that] and a_b_ & c; see <br> and @me.",
    "1. Use ``a ` b`` and C:\\Users\\_x.",
    "不要改 __all__，也不要用 `print`。",
    "Plain words.",
]
EXPORTS = [
    [],
    ["--into", "RULES.md"],
    ["--for", "copilot"],
    ["--skill", "py-lessons", "--area", "py"],
]

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not PRETTIER, reason="needs Prettier")]


def test_prettier_finds_nothing_to_change(world):
    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    world.pitfalls("install", "claude", "codex", "cursor", "copilot", "opencode", "--project")
    world.apply(*({"key": f"py.k{number}", "rule": rule} for number, rule in enumerate(RULES)))
    world.add("git.scoped", "Plain again.", "--path", "src/__gen__/**")
    for flags in EXPORTS * 2:
        world.pitfalls("export", *flags)
    world.commit()

    world.run(PRETTIER, "--write", ".", env={"PATH": os.environ["PATH"]})
    assert world.git("diff") == ""
    world.pitfalls("lint")
    for flags in EXPORTS:
        world.pitfalls("export", *flags, "--check")
