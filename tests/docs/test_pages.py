"""The docs say what the product does."""

import re
import shlex

import pytest

from tests.docs.generated import PAGES, console_blocks
from tests.world import ROOT

ALL = sorted(str(p.relative_to(ROOT)) for p in [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
STARTING_FROM_NOTHING = "README.md", "README.zh.md", "docs/tutorial.md", "docs/teams.md"


@pytest.mark.parametrize("page", [page for page in ALL if console_blocks(page)])
def test_each_command_shown_prints_what_is_shown(world, page):
    world.git("init", "-q", "--bare", remote := world.root / "lessons.git")
    world.git("config", "--global", f"url.{remote}.insteadOf", "git@example.com:team/lessons.git")
    world.git("config", "--global", "pitfalls.branch", "pitfalls/dev-3f9a1c")
    gh = world.write("bin/gh", '#!/bin/sh\n[ "$2" = list ] || echo $PULL', world.root)
    gh.chmod(0o755)
    world.env["PULL"] = "https://example.com/team/lessons/pull/1"
    world.env["PATH"] = f"{world.root}/bin:{world.env['PATH']}"
    if page in STARTING_FROM_NOTHING:
        del world.env["PITFALLS_KB"]
    else:
        world.pitfalls("install", "claude")
    steps = re.findall(
        r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(console_blocks(page))
    )
    assert steps
    folder = world.project
    for command, shown in steps:
        if moved := re.fullmatch(r"cd (\S+)", command):
            folder = (folder / moved[1]).resolve()
            continue
        code = 2 if "make: ***" in shown else int(shown.startswith("blocked"))
        printed = world.run("sh", "-c", f"exec 2>&1; {command}", cwd=folder, code=code).out
        assert re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed, re.S), printed


def test_the_format_page_shows_a_valid_lesson_plan_and_settings(world, pitfalls):
    shown = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/format.md").read_text()))
    file = world.write("references/db.md", shown["markdown"], world.kb)
    world.write("pitfalls.toml", shown["toml"], world.kb)
    pitfalls("lint", "--fix")
    assert file.read_text() == shown["markdown"]
    pitfalls("apply", "-", stdin=shown["json"])
    assert world.keys() == ["env.demo"]


@pytest.mark.parametrize("page", PAGES)
def test_generated_pages_are_fresh(page):
    assert (ROOT / page).read_text() == PAGES[page](), "run: make docs"


@pytest.mark.parametrize("page", ALL)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", (ROOT / page).read_text()):
        text = ((ROOT / page).parent / target).read_text().lower()
        assert not anchor or f"#-{anchor}\n" in text.replace(" ", "-")


def test_each_recipe_of_the_cookbook_is_saved(world):
    recipes = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs/cookbook.md").read_text())
    for recipe in recipes:
        world.pitfalls(*shlex.split(recipe.replace("\\\n", ""))[1:])
    assert len(world.keys()) == sum(recipe.startswith("pitfalls add") for recipe in recipes) >= 25
    world.pitfalls("lint")
    assert (world.kb / "docs/cookbook.md").exists()


@pytest.mark.parametrize("page", ["SKILL.md", "docs/cookbook.md"])
def test_each_plan_shown_is_saved_with_its_checks(world, page):
    (plan,) = re.findall(r"(?ms)^```json\n(.*?)^```", (ROOT / page).read_text())
    world.write("AGENTS.md", "Rules.\n")
    world.pitfalls("apply", "-", stdin=plan)
    saved = [lesson["checks"] for lesson in world.pitfalls("list", "--json").json["entries"]]
    assert len(saved) == len(plan.splitlines()) and all(saved)
