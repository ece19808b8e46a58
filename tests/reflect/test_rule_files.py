"""Every rule file is found, with its scope and what it imports."""

import pytest

from team_pitfalls.reflect.rule_files import is_a_rule_file, parse_rule_file_globs


def read(world, *named):
    found = world.pitfalls("reflect", *named, "--json").json
    return {item["source"]: item["paths"] for item in found["candidates"]}, found["linked"]


@pytest.mark.parametrize(
    ("name", "front_matter", "scope"),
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
def test_each_tools_file_has_its_scope(name, front_matter, scope):
    assert is_a_rule_file(name)
    assert list(parse_rule_file_globs(name, f"---\n{front_matter}\n---\nA rule.\n")) == scope


def test_of_coderabbits_settings_only_the_instructions_are_read(world):
    rule = "    - path: db/**\n      instructions: Migrations only add.\n"
    world.write(".coderabbit.yaml", f"language: en\nreviews:\n  path_instructions:\n{rule}")
    [item] = world.pitfalls("reflect", "--json").json["candidates"]
    assert (item["text"], item["paths"]) == ("Migrations only add.", ["db/**"])
    world.write(".coderabbit.yaml", "reviews: [")
    assert "not CodeRabbit's settings" in world.pitfalls("reflect").err


def test_imports_are_followed_and_links_are_only_named(world):
    outside = world.write("outside.md", "Not ours.\n", world.root)
    guide = f"见@../docs/style.md。 `@code.md` me@mail.md @{outside} [Matrix](../docs/matrix.md)\n"
    world.write("web/CLAUDE.md", guide)
    world.write("docs/style.md", "Cents.\n\n- @deeper.md, and @style.md\n")
    for name in "docs/deeper.md", "docs/matrix.md", "web/code.md", "web/mail.md":
        world.write(name, "A line.\n")

    imported = {name: ["web/**"] for name in ("web/CLAUDE.md", "docs/style.md", "docs/deeper.md")}
    assert read(world) == read(world, "web/CLAUDE.md") == (imported, ["docs/matrix.md"])
    done = world.pitfalls("reflect")
    assert done.out.count("(a client loads this file)") == 3
    assert "pitfalls reflect docs/matrix.md" in done.err
    assert read(world, "docs/matrix.md") == ({"docs/matrix.md": []}, [])
