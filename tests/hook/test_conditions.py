"""`--by-hand`, `--removed`, `--or`, `--in` and calls as steps, through the hook and Git."""

import shlex

import pytest

from tests.hook.events import HOSTS, Client

TWO_TESTS = "def test_a():\n    pass\n\n\ndef test_b():\n    pass\n"


def constraint(world, flags):
    world.add("x.rule", "A rule.", "--level", "constraint", *shlex.split(flags))
    world.commit()


@pytest.fixture
def claude(world):
    client = Client(world, "claude")
    client.prompt("Work")
    return client


def call(client, name, event="PreToolUse", **fields):
    return client.send(event, tool_name=f"mcp__{name}", **{"tool_input": {}} | fields)


class TestByHand:
    @pytest.fixture(autouse=True)
    def lockfile(self, world):
        world.write("uv.lock", "one\n")
        constraint(world, "--forbid-path uv.lock --by-hand --catches uv.lock --allows a.py")

    @pytest.mark.parametrize("host", HOSTS)
    def test_an_edit_tool_is_denied(self, world, host):
        assert "by hand" in Client(world, host).edit("uv.lock").block

    @pytest.mark.parametrize(
        ("line", "is_denied"),
        [
            ("sed -i s/one/two/ uv.lock", True),
            ("echo two >> uv.lock", True),
            ("cat > uv.lock <<EOF\ntwo\nEOF", True),
            ("uv lock", False),
            ("rm uv.lock && uv lock", False),
            ("git checkout -- uv.lock", False),
            ("./generate > uv.lock", False),
        ],
    )
    def test_a_plain_write_is_denied(self, claude, line, is_denied):
        assert bool(claude.shell(line).block) == is_denied

    def test_a_generator_is_held_nowhere(self, world, claude):
        world.pitfalls("install", "git")
        told = claude.script("echo two > uv.lock")
        assert "x.rule" not in told.context + told.block + claude.stop().block
        assert not claude.shell("git commit -am lock").block
        world.commit()
        world.pitfalls("check", "--base", "HEAD~1")


class TestRemoved:
    def test_a_file_may_change_but_not_go(self, world, claude):
        world.write("db/1.sql", "a\n")
        constraint(world, "--forbid-path 'db/**' --removed --catches db/1.sql --allows a.py")
        assert not claude.edit("db/1.sql").block and not claude.edit("db/2.sql").block
        for line in "rm db/1.sql", "git mv db/1.sql db/one.sql", "rm -r db":
            assert claude.shell(line).block, line
        assert "x.rule" in claude.script("mv db/1.sql one.sql").context
        world.commit()
        world.pitfalls("check", "--base", "HEAD~1", code=1)

    @pytest.mark.parametrize(
        "flags",
        [
            "--forbid-code kind:function_definition --lang python --matching '^def test_'",
            "--forbid-text '^def test_'",
        ],
    )
    def test_matches_may_move_but_not_become_fewer(self, world, claude, flags):
        world.write("tests/a.py", TWO_TESTS)
        examples = "--catches 'def test_a(): pass' --allows 'def helper(): pass'"
        constraint(world, f"{flags} --removed --path 'tests/**' {examples}")
        one_test = TWO_TESTS.partition("\n\n")[0] + "\n"
        assert claude.edit("tests/a.py", text=one_test).block
        assert not claude.edit("tests/a.py", text=TWO_TESTS.replace("_b", "_c")).block
        assert not claude.write("tests/b.py", "def test_b():\n    pass\n").block
        assert not claude.write("tests/a.py", one_test).block
        world.pitfalls("check")
        (world.project / "tests/b.py").unlink()
        world.pitfalls("check", code=1)


class TestOr:
    def test_either_file_will_do(self, world):
        examples = "--catches src/a --allows 'src/a news/a.md'"
        constraint(world, f"--changing 'src/**' --also CHANGES --or 'news/*.md' {examples}")
        for other, code in ("README", 1), ("CHANGES", 0), ("news/a.md", 0):
            world.write("src/a", other)
            world.write(other, "a")
            world.commit()
            world.pitfalls("check", "--base", "HEAD~1", code=code)

    def test_either_command_will_do(self, world, claude):
        constraint(world, "--before-stop --require 'make lint && make test' --or ./ci.sh")
        claude.write("a.py", "a")
        claude.ran("make lint")
        assert "`make lint && make test` or `./ci.sh`" in claude.stop().block
        claude.prompt("Again")
        claude.write("a.py", "b")
        claude.ran("bash ci.sh")
        assert "x.rule" not in claude.stop().block

    def test_either_guide_will_do_and_a_loaded_skill_is_read(self, world, claude):
        skill = ".claude/skills/schema/SKILL.md"
        world.write(skill, "How.")
        world.write("GUIDE.md", "How.")
        examples = f"--catches db/a --allows '{skill} db/a'"
        constraint(world, f"--changing 'db/**' --read-first GUIDE.md --or {skill} {examples}")
        for name, is_denied in ("other", True), ("schema", False):
            claude.send("PreToolUse", tool_name="Skill", tool_input={"skill": name})
            assert bool(claude.edit("db/a").block) == is_denied


def test_the_checks_of_one_lesson_can_differ_in_scope(world, claude):
    constraint(world, "--forbid-text TODO --in 'docs/**' --catches TODO --allows done")
    code = "--forbid-code 'eval($$$)' --lang python --in src --catches 'eval(a)' --allows a"
    world.pitfalls("update", "x.rule", "--add-check", *shlex.split(code))
    assert claude.edit("docs/a.py", text="# TODO").block
    assert claude.edit("src/a.py", text="eval(a)").block
    assert not claude.edit("src/a.py", text="# TODO").block
    assert not claude.edit("docs/a.py", text="eval(a)").block


def test_a_pass_is_bound_to_the_files_that_ask_for_it(world, claude):
    examples = "--catches 'git push' --allows 'make test && git push'"
    constraint(world, f"--before 'git push' --require 'make test' --if-changed 'src/**' {examples}")
    claude.write("src/a.py", "a")
    claude.ran("make test")
    claude.write("docs/a.md", "a")
    assert not claude.shell("git push").block
    claude.write("src/a.py", "b")
    assert claude.shell("git push").block


class TestCallsAsSteps:
    def test_a_call_waits_for_one_that_succeeded_in_the_conversation(self, world, claude):
        steps = "--before 'tool:ci/ship_*' --require 'tool:ci/check_*' --catches tool:ci/ship_it"
        constraint(world, f"{steps} --allows 'tool:ci/check_it && tool:ci/ship_it'")
        call(claude, "ci__check_it")
        call(claude, "ci__check_it", "PostToolUseFailure", error="No.")
        assert "tool:ci/check_*" in call(claude, "ci__ship_it").block
        call(claude, "ci__check_it", "PostToolUse", tool_response="Fine.")
        claude.prompt("Go on")
        assert not call(claude, "ci__ship_it").block
        assert call(Client(world, "claude", "other"), "ci__ship_it").block

    def test_a_command_waits_for_a_call_but_a_person_does_not(self, world, claude):
        steps = "--before 'git commit' --require tool:ci/check --catches 'git commit'"
        constraint(world, f"{steps} --allows 'tool:ci/check && git commit'")
        assert claude.shell("git commit -m x").block
        world.pitfalls("install", "git")
        world.write("a", "a")
        world.commit()
        call(claude, "ci__check", "PostToolUse", tool_response="Fine.")
        assert not claude.shell("git commit -m x").block

    def test_the_stop_waits_for_a_call_in_this_turn(self, world, claude):
        constraint(world, "--before-stop --require tool:notes/save")
        claude.write("a.py", "a")
        call(claude, "notes__save", "PostToolUse", tool_response="Saved.")
        assert "x.rule" not in claude.stop().block
        claude.prompt("More")
        claude.write("a.py", "b")
        assert "x.rule" in claude.stop().block

    def test_the_strings_of_a_call_are_text(self, world, claude):
        check = r"""--forbid-tool 'db/*' --matching '(?m)^DROP "users"'"""
        constraint(world, f"""{check} --catches 'db/run DROP "users"' --allows 'db/run x'""")
        assert call(claude, "db__run", tool_input={"sql": 'BEGIN;\nDROP "users"'}).block
