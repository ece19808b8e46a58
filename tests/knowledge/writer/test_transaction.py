"""Writes that are killed, overtaken by an editor, or out of space."""

import errno
import itertools
import shutil
from pathlib import Path

import pytest

from team_pitfalls.base.files import make_unwritable_refusal
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.knowledge.writer.saving import locked
from tests.agents.hook.events import Client
from tests.world import BLOCKS, NPM

# Each line of this plan writes to a different file.
PLAN = (
    {"key": "g.a", "rule": "A.", "repo": None},
    {"key": "h.b", "rule": "B.", "repo": None},
    {"op": "update", "key": "e.y", "type": "fact"},
)


@pytest.fixture(scope="module")
def killed_worlds(template, tmp_path_factory):
    """One world for each step at which applying the plan can be killed. Tests use copies."""
    original = template.copy_to(tmp_path_factory.mktemp("original"))
    original.add("e.y", "Y.")

    worlds = []
    for step in itertools.count():
        world = original.copy_to(tmp_path_factory.mktemp("killed"))
        result = world.apply(*PLAN, env={"KILL_AT": step}, code=None)
        if result.code == 0:
            break
        # Recovery must not depend on this folder, which users may delete at any time.
        shutil.rmtree(world.kb / ".pitfalls", ignore_errors=True)
        worlds.append(world)
    return worlds


@pytest.fixture
def half_written(killed_worlds, tmp_path):
    """A world in which the command was killed just after it wrote the plan's first lesson."""
    world = next(world for world in killed_worlds if (world.kb / "references/g.md").exists())
    return world.copy_to(tmp_path)


def test_after_a_kill_the_next_command_finds_all_of_a_plan_or_none(killed_worlds, tmp_path):
    outcomes = set()
    for step, killed_world in enumerate(killed_worlds):
        world = killed_world.copy_to(tmp_path / str(step))
        lessons = world.pitfalls("list", "--json").json["entries"]
        outcomes.add(" ".join(f"{lesson['key']}:{lesson['type']}" for lesson in lessons))
        world.pitfalls("lint")

    assert outcomes == {"e.y:rule", "e.y:fact g.a:rule h.b:rule"}


def test_a_hook_completes_a_killed_write_too(half_written):
    Client(half_written, "claude").shell("ls")

    assert (half_written.kb / "references/h.md").exists()


def test_a_killed_write_is_undone_if_one_of_its_files_was_edited_since(half_written):
    half_written.edit("repos/shop/corrections.md", "Y.", "By hand.")

    assert half_written.keys() == ["e.y"]
    assert half_written.show("e.y")["rule"] == "By hand."


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(world):
    world.add("a.one", "One.", "--general")

    with locked(world.kb) as saver:
        world.edit("a.md", "One.", "By hand.")
        with pytest.raises(Refusal, match="was edited while"):
            saver.save({"references/b.md": "new", "references/a.md": "stale"})

    assert world.show("a.one")["rule"] == "By hand."
    assert world.keys() == ["a.one"]


def test_an_emptied_file_is_reported_and_stops_writing_and_publishing(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.publish()

    world.write("references/repos/shop/corrections.md", "", world.kb)

    assert "corrections.md" in world.pitfalls("precheck").err
    assert "corrections.md" in Client(world, "claude").shell("npm i").notice
    assert "git restore" in world.pitfalls("add", "a.b", "B.", code=2).err
    assert "git restore" in world.pitfalls("sync", "--push", code=2).err
    assert "git restore" in world.pitfalls("propose", code=2).err


def test_a_full_disk_gets_advice_on_space():
    error = OSError(errno.ENOSPC, "No space left on device")

    message = str(make_unwritable_refusal(Path("a.md"), error))

    assert "free some space" in message
    assert "sandbox" not in message
