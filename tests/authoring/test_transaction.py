"""Writes that are killed, overtaken by an editor, or out of space."""

import errno
import json
import shutil
from itertools import count
from pathlib import Path

import pytest

from team_pitfalls.authoring.saving import locked
from team_pitfalls.base.files import make_unwritable_refusal
from team_pitfalls.base.refusal import Refusal
from tests.hook.events import Client
from tests.world import BLOCKS, NPM

PLAN = (
    {"key": "g.a", "rule": "A.", "repo": None},
    {"key": "h.b", "rule": "B.", "repo": None},
    {"op": "update", "key": "e.y", "type": "fact"},
)


def kills(world, *args, **options):
    """A copy of the world for each moment at which the command can be killed."""
    for moment in count():
        copy = world.copy_to(world.root.with_name(f"{world.root.name}-{moment}"))
        if copy.pitfalls(*args, env={"KILL_AT": moment}, code=None, **options).code == 0:
            return
        shutil.rmtree(copy.kb / ".pitfalls", ignore_errors=True)
        yield copy


def killed_half_way(world):
    world.add("e.y", "Y.")
    copies = kills(world, "apply", "-", stdin="\n".join(map(json.dumps, PLAN)))
    return next(copy for copy in copies if (copy.kb / "references/g.md").exists())


def test_after_a_kill_the_next_command_finds_all_of_a_plan_or_none(world):
    world.add("e.y", "Y.")
    found = set()
    for copy in kills(world, "apply", "-", stdin="\n".join(map(json.dumps, PLAN))):
        listed = copy.pitfalls("list", "--json").json["entries"]
        found.add(" ".join(f"{each['key']}:{each['type']}" for each in listed))
        copy.pitfalls("lint")
    assert found == {"e.y:rule", "e.y:fact g.a:rule h.b:rule"}


def test_a_hook_completes_a_killed_write_too(world):
    copy = killed_half_way(world)
    Client(copy, "claude").shell("ls")
    assert (copy.kb / "references/h.md").exists()


def test_a_killed_write_is_taken_back_if_one_of_its_files_was_edited_since(world):
    copy = killed_half_way(world)
    copy.edit("repos/shop/corrections.md", "Y.", "By hand.")
    assert copy.keys() == ["e.y"] and copy.show("e.y")["rule"] == "By hand."


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(world):
    world.add("a.one", "One.", "--general")
    with locked(world.kb) as saver, pytest.raises(Refusal, match="was edited while"):
        world.edit("a.md", "One.", "By hand.")
        saver.save({"references/b.md": "new", "references/a.md": "stale"})
    assert world.show("a.one")["rule"] == "By hand." and world.keys() == ["a.one"]


def test_an_emptied_file_is_named_and_never_written_over(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.publish()
    world.write("references/repos/shop/corrections.md", "", world.kb)
    assert "corrections.md" in world.pitfalls("precheck").err
    assert "corrections.md" in Client(world, "claude").shell("npm i").notice
    for refused in ["add", "a.b", "B."], ["sync", "--push"], ["propose"]:
        assert "git restore" in world.pitfalls(*refused, code=2).err


def test_a_full_disk_gets_advice_on_space():
    said = str(
        make_unwritable_refusal(Path("a.md"), OSError(errno.ENOSPC, "No space left on device"))
    )
    assert "free some space" in said and "sandbox" not in said
