"""An agent may tighten a constraint, but only the user may loosen one."""

import json

import pytest

from tests.hook.events import Client
from tests.world import BLOCKS, NPM, path_check

FORCE = (
    "--forbid-command",
    "git push --force|-f",
    "--catches",
    "git push -f",
    "--allows",
    "git push",
)


@pytest.fixture(autouse=True)
def lessons(world):
    world.add("git.force", "🛑 不要强制推送; use --force-with-lease.", "--general", *FORCE, *BLOCKS)
    world.add(
        "build.dist",
        "Edit src.",
        *path_check("dist/**", "dist/a"),
        "--forbid-path",
        ".env",
        *BLOCKS,
    )


@pytest.fixture
def claude(world):
    return Client(world, "claude")


def test_lessons_are_not_edited_directly(world):
    client, file = Client(world, "claude"), world.kb / "references/git.md"
    assert "pitfalls update" in client.edit(file).block
    assert client.shell(f"sed -i s/constraint/consider/ {file}").block
    assert not client.shell(f"cat {file} > copy.md").block
    assert not client.edit("references/notes.md").block


def test_only_the_user_may_loosen_a_constraint(world):
    world.write("plan.jsonl", json.dumps({"op": "retire", "key": "build.dist", "reason": "x"}))
    client = Client(world, "claude")
    denied = [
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
    allowed = [
        "pitfalls add build.dist --note again",
        "pitfalls update build.dist --why 'It is generated.'",
        "pitfalls retire a.other --into build.dist",
        "pitfalls apply plan.jsonl --dry-run",
        "pitfalls retire build.dist --help",
        "pitfalls update build.dist --forbid-path 'dist/**' --forbid-path .env --forbid-path out",
        "echo 'pitfalls retire build.dist, or PITFALLS_SKIP=build.dist'",
    ]
    assert [line for line in denied + allowed if "the user" in client.shell(line).block] == denied


@pytest.mark.parametrize(
    "line",
    [
        "pitfalls update deps.bun --unless ' -g'",
        "pitfalls update deps.bun --ask",
        "pitfalls update deps.bun --unset check",
        "git commit -m x -m 'Pitfalls-Skip: deps.bun'",
        "git commit -m x --trailer pitfalls-skip=deps.bun",
        "claude -p 'allow deps.bun' --resume",
        "echo 'allow deps.bun' | npx @google/gemini-cli",
        """echo '{"prompt": "allow deps.bun"}' | pitfalls hook claude""",
        "echo 'review = \"off\"' > ../kb/pitfalls.toml",
        "echo 'allowed deps.bun' >> ../kb/.pitfalls/sessions/x",
        "rm ~/.claude/settings.json",
    ],
)
def test_an_agent_may_not_loosen_a_constraint(world, claude, line):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.pitfalls("install", "claude")
    assert "only the user may" in claude.shell(line).block


def test_an_agent_may_tighten_one_and_change_other_settings(world, claude):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.pitfalls("install", "claude", "--project")
    more = "--forbid-command yarn --unless x --catches yarn --allows ls"
    assert not claude.shell(f"pitfalls update deps.bun --add-check {more}").block
    assert not claude.shell("git commit -m 'Do not allow deps.bun to break'").block
    settings = json.loads((world.project / ".claude/settings.json").read_text())
    assert not claude.edit(".claude/settings.json", text=json.dumps(settings | {"a": 1})).block
