"""Other tools' rule files are found, with the paths they apply to and the files they import."""

import pytest

from team_pitfalls.upkeep.reflect.rule_files import is_a_rule_file, parse_rule_file_globs


def run_reflect(world, *files):
    return world.pitfalls("reflect", *files, "--json").json


def map_sources_to_paths(report):
    return {candidate["source"]: candidate["paths"] for candidate in report["candidates"]}


@pytest.mark.parametrize(
    ("name", "front_matter", "globs"),
    [
        (".kiro/steering/a.md", 'inclusion: fileMatch\nfileMatchPattern: "db/**"', ["db/**"]),
        (".kiro/steering/a.md", 'fileMatchPattern: ["*.ts", "*.tsx"]', ["*.ts", "*.tsx"]),
        (".kiro/steering/a.md", "inclusion: always\nfileMatchPattern: db/**", []),
        ("web/.continue/rules/a.md", "globs:\n  - src/**", ["web/src/**"]),
        (".trae/rules/日期.md", "alwaysApply: false\nglobs: *.py", ["*.py"]),
        (".cursor/BUGBOT.md", "", []),
        ("api/.cursor/BUGBOT.md", "", ["api/**"]),
    ],
)
def test_each_tools_rule_file_is_recognised_with_its_globs(name, front_matter, globs):
    text = f"---\n{front_matter}\n---\nA rule.\n"

    assert is_a_rule_file(name)
    assert list(parse_rule_file_globs(name, text)) == globs


CODERABBIT_SETTINGS = """\
language: en
reviews:
  path_instructions:
    - path: db/**
      instructions: Migrations only add.
"""


def test_only_the_instructions_are_read_from_coderabbits_settings(world):
    world.write(".coderabbit.yaml", CODERABBIT_SETTINGS)
    [candidate] = run_reflect(world)["candidates"]
    assert candidate["text"] == "Migrations only add."
    assert candidate["paths"] == ["db/**"]

    world.write(".coderabbit.yaml", "reviews: [")
    assert "not CodeRabbit's settings" in world.pitfalls("reflect").err


def test_imports_are_followed_and_links_are_only_named(world):
    outside = world.write("outside.md", "Not ours.\n", world.root)
    # Only the first `@` is followed. The others are code, an address, and outside the project.
    guide = f"见@../docs/style.md。 `@code.md` me@mail.md @{outside} [Matrix](../docs/matrix.md)\n"
    world.write("web/CLAUDE.md", guide)
    world.write("docs/style.md", "Cents.\n\n- @deeper.md, and @style.md\n")
    for name in "docs/deeper.md", "docs/matrix.md", "web/code.md", "web/mail.md":
        world.write(name, "A line.\n")

    # It makes no difference whether the guide is found or named.
    for report in run_reflect(world), run_reflect(world, "web/CLAUDE.md"):
        assert map_sources_to_paths(report) == {
            "web/CLAUDE.md": ["web/**"],
            "docs/style.md": ["web/**"],
            "docs/deeper.md": ["web/**"],
        }
        assert report["linked"] == ["docs/matrix.md"]

    result = world.pitfalls("reflect")
    assert result.out.count("(a client loads this file)") == 3
    assert "pitfalls reflect docs/matrix.md" in result.err

    report = run_reflect(world, "docs/matrix.md")
    assert map_sources_to_paths(report) == {"docs/matrix.md": []}
    assert report["linked"] == []
