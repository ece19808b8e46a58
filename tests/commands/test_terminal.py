"""What a person sees in a terminal: help, alignment, colour, suggestions and completion."""

import os
import pty
import subprocess

from wcwidth import wcswidth

from team_pitfalls.commands.cli import SECTIONS
from tests.world import BIN


def test_help_has_every_section_and_an_example_of_every_verb(pitfalls):
    help_text = pitfalls("--help").out

    for title, verbs in SECTIONS.items():
        assert f"{title}:" in help_text
        for verb in verbs:
            assert f"pitfalls {verb}" in help_text


def test_list_aligns_its_columns_when_a_key_has_wide_characters(world, pitfalls):
    world.apply({"key": "a.订单超时", "rule": "Here."}, {"key": "a.plain", "rule": "Here."})

    lines = pitfalls("list").out.splitlines()

    widths = {wcswidth(line) for line in lines}
    assert len(widths) == 1


def run_list_on_a_terminal(world, **env):
    """Return what `pitfalls list` prints when its output is a terminal."""
    screen, terminal = pty.openpty()
    command = [BIN / "pitfalls", "list"]
    subprocess.run(command, cwd=world.project, env=world.cold.env | env, stdout=terminal)
    return os.read(screen, 1000)


def test_colour_is_used_only_on_a_terminal_and_no_color_turns_it_off(world, pitfalls):
    world.add("a.one", "One.")

    assert b"\x1b[" in run_list_on_a_terminal(world)
    assert b"\x1b[" not in run_list_on_a_terminal(world, NO_COLOR="1")
    assert "\x1b[" not in pitfalls("list").out


def test_a_mistyped_key_gets_a_suggestion(world, pitfalls):
    world.add("git.force-push", "Never.")

    for command in ["show"], ["add"], ["update", "--why=x"], ["retire", "--reason=x"], ["promote"]:
        refusal = pitfalls(*command, "git.forse-push", code=2)
        assert 'did you mean "git.force-push"' in refusal.err


def test_a_mistyped_verb_gets_a_suggestion(pitfalls):
    assert 'did you mean "precheck"' in pitfalls("prechek", code=2).err


def test_a_refusal_is_one_json_object_when_json_is_asked_for(pitfalls):
    for command in ["show", "a.gone"], ["list", "--no-such-flag"]:
        error = pitfalls(*command, "--json", code=2).json["error"]
        assert set(error) == {"code", "message"}


def test_the_shell_completes_keys(world, pitfalls):
    world.add("git.force-push", "Never.")
    # Bash sets these when Tab is pressed after `pitfalls show g`.
    env = {"_PITFALLS_COMPLETE": "bash_complete", "COMP_WORDS": "pitfalls show g", "COMP_CWORD": 2}

    assert pitfalls(env=env).out == "plain,git.force-push\n"
