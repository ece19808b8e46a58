"""What a person sees."""

import os
import pty
import subprocess

from wcwidth import wcswidth

from team_pitfalls.commands.cli import SECTIONS
from tests.world import BIN


def test_help_groups_every_verb_with_an_example(pitfalls):
    shown = pitfalls("--help").out
    for title, verbs in SECTIONS.items():
        assert f"{title}:" in shown and all(f"pitfalls {verb}" in shown for verb in verbs)


def test_lists_align_in_any_script(world, pitfalls):
    world.apply({"key": "a.订单超时", "rule": "Here."}, {"key": "a.plain", "rule": "Here."})
    assert len({wcswidth(line) for line in pitfalls("list").out.splitlines()}) == 1


def test_colour_is_for_a_terminal_only(world, pitfalls):
    def on_a_terminal(**env):
        screen, terminal = pty.openpty()
        command = [BIN / "pitfalls", "list"]
        subprocess.run(command, cwd=world.project, env=world.env | env, stdout=terminal)
        return os.read(screen, 1000)

    world.add("a.one", "One.")
    assert b"\x1b[" in on_a_terminal() and b"\x1b[" not in on_a_terminal(NO_COLOR="1")
    assert "\x1b[" not in pitfalls("list").out


def test_a_mistyped_key_or_verb_gets_a_suggestion(world, pitfalls):
    world.add("git.force-push", "Never.")
    for verb in ["show"], ["add"], ["update", "--why=x"], ["retire", "--reason=x"], ["promote"]:
        assert 'did you mean "git.force-push"' in pitfalls(*verb, "git.forse-push", code=2).err
    assert 'did you mean "precheck"' in pitfalls("prechek", code=2).err


def test_a_refusal_is_one_json_object_when_json_is_asked_for(pitfalls):
    for args in ["show", "a.gone"], ["list", "--no-such-flag"]:
        assert set(pitfalls(*args, "--json", code=2).json["error"]) == {"code", "message"}


def test_the_shell_completes_keys(world, pitfalls):
    world.add("git.force-push", "Never.")
    env = {"_PITFALLS_COMPLETE": "bash_complete", "COMP_WORDS": "pitfalls show g", "COMP_CWORD": 2}
    assert pitfalls(env=env).out == "plain,git.force-push\n"
