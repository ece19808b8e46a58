"""Lesson files that are damaged, read-only or busy."""

import subprocess

from tests.world import BIN


def test_damaged_files_are_named_and_left_alone(world, pitfalls):
    lines = ({"key": f"{a}.x", "repo": None, "rule": f"Mind the {a} here."} for a in "abcd")
    world.apply(*lines)
    cut = world.kb / "references/a.md"
    cut.write_text(cut.read_text().partition(" here")[0])
    world.edit("b.md", "directive", "mandatory")
    world.edit("c.md", "format: 1", "format: 2")
    before = world.lessons()
    for done in pitfalls("precheck"), pitfalls("add", "d.y", "More.", "--general"):
        assert all(f"references/{name}.md:" in done.err for name in "abc")
    assert "Mind the d" in pitfalls("precheck").out
    assert "references/b.md:11" in pitfalls("add", "b.y", "More.", "--general", code=2).err
    assert "upgrade" in pitfalls("add", "c.y", "More.", "--general", code=2).err
    assert all(world.lessons()[f"references/{n}.md"] == before[f"references/{n}.md"] for n in "abc")


def test_an_unknown_field_survives_a_rewrite(world):
    world.add("a.b", "Rule.", "--general")
    world.edit("a.md", "- **Seen", "- **Forbid import:** `os`\n- **Seen")
    world.add("a.b", "--general")
    assert b"- **Forbid import:** `os`" in world.lessons()["references/a.md"]


def test_a_read_only_knowledge_base_is_read_but_not_written(world, pitfalls):
    world.add("a.b", "Rule.")
    world.run("rm", "-r", world.kb / ".pitfalls")
    world.run("chmod", "-R", "a-w", world.kb)
    try:
        assert world.keys() == ["a.b"]
        assert "Allow writing" in pitfalls("add", "a.c", "Rule.", code=2).err
    finally:
        world.run("chmod", "-R", "u+w", world.kb)


def test_32_writers_at_once_lose_nothing(world):
    world.add("a.shared", "Shared.")
    commands = [["a.shared"] if n % 2 else [f"a.own-{n}", f"Rule {n}."] for n in range(32)]
    options = {"cwd": world.project, "env": world.env, "stdout": subprocess.DEVNULL}
    writers = [subprocess.Popen([BIN / "pitfalls", "add", *c], **options) for c in commands]
    assert [writer.wait() for writer in writers] == [0] * 32
    assert (len(world.keys()), world.show("a.shared")["count"]) == (17, 17)
    world.pitfalls("lint")
