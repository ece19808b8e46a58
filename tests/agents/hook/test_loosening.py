"""An agent may tighten a constraint, but only the user may loosen one."""

import json

import pytest

from tests.agents.hook.constraints import forbid_force_push_and_build_output
from tests.agents.hook.events import Client
from tests.world import BLOCKS, NPM


@pytest.fixture(scope="module")
def template(template, tmp_path_factory):
    """Each test's `world` is a copy of this one."""
    world = template.copy_to(tmp_path_factory.mktemp("template"))
    forbid_force_push_and_build_output(world)
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    return world


@pytest.fixture
def claude(world):
    return Client(world, "claude")


def test_an_agent_may_read_a_file_of_lessons_but_not_edit_it(world, claude):
    lesson_file = world.kb / "references/git.md"

    assert "pitfalls update" in claude.edit(lesson_file).block
    assert claude.shell(f"sed -i s/constraint/consider/ {lesson_file}").block
    assert not claude.shell(f"cat {lesson_file} > copy.md").block

    # The project's own folder of that name holds no lessons.
    assert not claude.edit("references/notes.md").block


def test_a_pitfalls_command_is_left_to_the_user_only_if_it_loosens_a_constraint(world, claude):
    world.write("plan.jsonl", json.dumps({"op": "retire", "key": "build.dist", "reason": "x"}))
    loosening_lines = [
        "pitfalls retire git.force --general --reason x",
        "cd . && scripts/pitfalls retire --reason x Build.Dist",
        "pitfalls update build.dist --level=directive",
        "pitfalls update build.dist --unset check",
        "pitfalls update build.dist --rule 'Edit dist by hand.'",
        "pitfalls update build.dist --forbid-path other --catches other",
        "pitfalls add git.force 'Fine here.' --repo shop",
        "pitfalls apply plan.jsonl",
        """echo '{"op": "update", "key": "build.dist", "level": "consider"}' | pitfalls apply -""",
        "pitfalls sync --discard build.dist",
        "pitfalls uninstall",
        "pitfalls update build.dist --level $LEVEL",
        "python3 -m team_pitfalls update build.dist --path 'docs/**'",
        "pitfalls add a.new 'Words.' && pitfalls retire build.dist --into a.new",
        "PITFALLS_SKIP=build.dist git commit -m x",
    ]
    harmless_lines = [
        "pitfalls add build.dist --note again",
        "pitfalls update build.dist --why 'It is generated.'",
        "pitfalls retire a.other --into build.dist",
        "pitfalls apply plan.jsonl --dry-run",
        "pitfalls retire build.dist --help",
        "pitfalls update build.dist --forbid-path 'dist/**' --forbid-path .env --forbid-path out",
        "echo 'pitfalls retire build.dist, or PITFALLS_SKIP=build.dist'",
    ]

    for line in loosening_lines:
        assert "the user" in claude.shell(line).block, line
    for line in harmless_lines:
        assert "the user" not in claude.shell(line).block, line


@pytest.mark.parametrize(
    "line",
    [
        # These weaken the check.
        "pitfalls update deps.bun --unless ' -g'",
        "pitfalls update deps.bun --ask",
        "pitfalls update deps.bun --unset check",
        # These excuse a commit from it.
        "git commit -m x -m 'Pitfalls-Skip: deps.bun'",
        "git commit -m x --trailer pitfalls-skip=deps.bun",
        # These pretend that the user wrote `allow`.
        "claude -p 'allow deps.bun' --resume",
        "echo 'allow deps.bun' | npx @google/gemini-cli",
        """echo '{"prompt": "allow deps.bun"}' | pitfalls hook claude""",
        # These change the files that the hook depends on.
        "echo 'review = \"off\"' > ../kb/pitfalls.toml",
        "echo 'allowed deps.bun' >> ../kb/.pitfalls/sessions/x",
        "rm ~/.claude/settings.json",
    ],
)
def test_an_agent_may_not_get_around_a_constraint(world, claude, line):
    world.pitfalls("install", "claude")

    assert "only the user may" in claude.shell(line).block


def test_an_agent_may_add_a_check_mention_a_key_and_change_other_settings(world, claude):
    world.pitfalls("install", "claude", "--project")

    new_check = "--forbid-command yarn --unless x --catches yarn --allows ls"
    assert not claude.shell(f"pitfalls update deps.bun --add-check {new_check}").block

    assert not claude.shell("git commit -m 'Do not allow deps.bun to break'").block

    settings = json.loads((world.project / ".claude/settings.json").read_text())
    settings["a"] = 1
    assert not claude.edit(".claude/settings.json", text=json.dumps(settings)).block


@pytest.mark.parametrize("option", ["-F ", "-aF ", "--file="])
def test_a_trailer_that_was_not_earned_is_denied_in_a_message_file_too(world, claude, option):
    world.write("skips.txt", "Fix it\n\nPitfalls-Skip: build.dist\n")
    world.write("plain.txt", "Fix it\n")

    assert "build.dist" in claude.shell(f"git commit {option}skips.txt").block
    assert not claude.shell(f"git commit {option}plain.txt").block
