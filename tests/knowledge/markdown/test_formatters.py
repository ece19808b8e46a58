"""Lessons and handoffs mean the same after the real formatters have run, on their defaults."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings

from team_pitfalls.knowledge.markdown.index import render_index
from team_pitfalls.knowledge.markdown.parse import parse_bytes
from team_pitfalls.knowledge.markdown.render import render_file, render_lesson
from tests.knowledge.markdown.strategies import draw_lessons

FORMATTERS = {
    "trailing-whitespace-fixer": [],
    "mdformat": [],
    "markdownlint": ["--quiet", "--fix"],
    "prettier": ["--no-config", "--write"],
    "dprint": ["fmt", "--config=dprint.json"],
}
RULE = "Keep __init__.py empty, avoid **kwargs and 2 * 3 * 4; see https://example.com/a_b."


def run_formatter(world, name):
    if not shutil.which(name):
        pytest.skip(f"needs {name}")
    if name == "dprint":  # npm puts its plugin beside it.
        plugin = Path(shutil.which(name)).parents[1] / "@dprint/markdown/plugin.wasm"
        world.write("dprint.json", f'{{"plugins": ["{plugin}"]}}')
        world.write(".config/git/ignore", "dprint.json\n", world.home)
    files = [file.relative_to(world.project) for file in world.project.rglob("*.md")]
    world.run(name, *FORMATTERS[name], *files, env={"PATH": os.environ["PATH"]}, code=None)


@pytest.fixture(scope="module")
def awkward_lessons():
    lessons = []

    @settings(max_examples=150)
    @given(draw_lessons("a.b"))
    def collect(lesson):
        lessons.append(lesson._replace(key=f"a.k{len(lessons):03}"))

    collect()
    return lessons


@pytest.mark.slow
@pytest.mark.parametrize("names", [*([name] for name in FORMATTERS), list(FORMATTERS)], ids=str)
def test_any_lessons_and_their_index_survive(world, awkward_lessons, names):
    path = "references/a.md"
    written = render_file(path, None, map(render_lesson, awkward_lessons))
    file = world.write(path, f"{written}  \n")  # Each formatter removes this, if it runs.
    world.write("references/INDEX.md", render_index(None, awkward_lessons))
    world.write("SKILL.md", "# team-pitfalls\n")

    for name in names:
        run_formatter(world, name)

    assert not file.read_text().endswith(" \n")
    document = parse_bytes(path, file.read_bytes())
    assert document.faults == ()
    for read, original in zip(document.lessons, awkward_lessons, strict=True):
        assert read == original
    assert "stale-index" not in world.pitfalls("lint", "--kb", ".", code=None).out


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMATTERS)
def test_a_project_goes_on_working_and_its_handoff_survives(world, name):
    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    world.add("py.init", RULE, "--forbid-text", "TODO ", "--catches", "TODO x", "--allows", "TODO(")
    world.pitfalls("handoff", "write", "--goal", RULE, "--forbid-path", "**/__a__/*")
    before = world.show("py.init"), world.pitfalls("precheck").out

    run_formatter(world, name)

    assert (world.show("py.init"), world.pitfalls("precheck").out) == before
    world.pitfalls("lint")
    world.add("py.other", "Use pathlib.")


def test_stored_text_is_read_as_before_and_only_init_converts_it(world):
    world.add("py.init", "A rule.", "--general")
    world.edit("py.md", "A rule.", RULE)
    world.pitfalls("lint", "--fix")
    file = world.kb / "references/py.md"
    assert RULE in file.read_text()

    world.pitfalls("init", world.kb)

    assert "Keep `__init__.py`<!--text--> empty" in file.read_text()
    assert RULE in world.pitfalls("show", "py.init").out
    world.pitfalls("lint")
