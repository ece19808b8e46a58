"""Lesson files that are damaged, edited by hand, read-only, or written by many at once."""

from concurrent.futures import ThreadPoolExecutor


def test_damaged_files_are_reported_and_left_alone_while_the_others_work(world, pitfalls):
    plan = [{"key": f"{area}.x", "repo": None, "rule": f"Mind the {area} here."} for area in "abcd"]
    world.apply(*plan)

    # One file is cut short, one has a bad value, and one is from a later release.
    truncated = world.kb / "references/a.md"
    truncated.write_text(truncated.read_text().partition(" here")[0])
    world.edit("b.md", "directive", "mandatory")
    world.edit("c.md", "format: 1", "format: 2")
    damaged_paths = "references/a.md", "references/b.md", "references/c.md"
    files_before = world.lessons()

    read_warnings = pitfalls("precheck").err
    write_warnings = pitfalls("add", "d.y", "More.", "--general").err
    for path in damaged_paths:
        assert f"{path}:" in read_warnings
        assert f"{path}:" in write_warnings
    assert "Mind the d" in pitfalls("precheck").out

    assert "references/b.md:11" in pitfalls("add", "b.y", "More.", "--general", code=2).err
    assert "upgrade" in pitfalls("add", "c.y", "More.", "--general", code=2).err
    files_after = world.lessons()
    for path in damaged_paths:
        assert files_after[path] == files_before[path]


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

    # Each thread only waits for its command, which is a process of its own.
    writers = []
    with ThreadPoolExecutor(max_workers=32) as pool:
        for number in range(16):
            writers.append(pool.submit(world.pitfalls, "add", f"a.own-{number}", f"Rule {number}."))
            writers.append(pool.submit(world.pitfalls, "add", "a.shared"))

    exit_codes = [writer.result().code for writer in writers]
    assert exit_codes == [0] * 32
    assert len(world.keys()) == 17
    assert world.show("a.shared")["count"] == 17
    world.pitfalls("lint")
