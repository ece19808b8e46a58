import pytest

from tests.world import BLOCKS, NPM, TOKEN

SEEN = "- **Seen:** 2026-01-01T00:00:00Z in `t`\n"
COPY = "\n## git.tags\n\n{}\n\n- **Level:** directive\n"


@pytest.fixture(autouse=True)
def lessons(world):
    world.add("git.npm", "Use bun.", "--general", *NPM, *BLOCKS)
    world.apply(
        {"key": "git.tags", "repo": None, "rule": "Sign tags.", "at": "2026-01-01", "task": "t"}
    )


@pytest.mark.parametrize(
    ("old", "new", "fault", "mechanical"),
    [
        ("directive", "urgent", "git.md:21: schema", False),
        ("Sign tags.", "x" * 1001, "git.md:17: too-long rule has", False),
        (SEEN, f"- **When:** a, {'x' * 301}\n{SEEN}", "git.md:17: too-long when has", False),
        ("in `t`", f"in `t`: {'x' * 10_001}", "git.md:17: too-long note has", False),
        ("Sign tags.", "\u3000", "git.md:17: schema git.tags has no rule", False),
        (
            SEEN,
            SEEN + "- **Levl:** x\n",
            'git.md:23: unknown-field "Levl" is not a field; did',
            False,
        ),
        (SEEN, SEEN + "- **Level:** consider\n", "git.md:23: doubled-field", False),
        (SEEN, SEEN + COPY.format("Other words."), "git.md:24: duplicate-key", False),
        (SEEN, SEEN + COPY.format("Sign tags."), "git.md:24: duplicate-key", True),
        ("## git.tags", "## ci.tags", "git.md:17: wrong-file", True),
        ("Sign tags.", "Sign all tags.", "INDEX.md:6: stale-index", True),
        ("Sign tags.", "<<<<<<< a\nOne.\n=======\nTwo.\n>>>>>>> b", "git.md:19: conflict", False),
        (SEEN, f"<<<<<<< a\n{SEEN}=======\n>>>>>>> b\n", "git.md:22: conflict", True),
        ("Sign tags.", f"Use {TOKEN}.", "git.md:19: secret", False),
        ("Sign tags.", "Sign\u202e tags.", "git.md:19: hidden-text", False),
        ("`npm i`", "`yarn`", "git.md:7: bad-check", False),
    ],
)
def test_each_fault_fails_with_its_place(world, old, new, fault, mechanical):
    world.edit("git.md", old, new)
    found = world.run("make", "lint-pitfalls", cwd=world.kb, code=2).out
    assert f"references/{fault}" in found
    assert TOKEN not in found
    world.pitfalls("lint", "--fix", code=0 if mechanical else 1)


def test_other_bytes_are_refused_with_their_line(world, pitfalls):
    file = world.kb / "references/git.md"
    file.write_bytes(file.read_bytes().replace(b"Sign", "签名".encode("gbk")))
    assert "references/git.md:19: encoding" in pitfalls("lint", "--fix", code=1).out


def test_the_budget_warns_and_then_fails(world, pitfalls):
    world.write("pitfalls.toml", "budget = 25\n", world.kb)
    assert "budget is 25" in pitfalls("add", "a.long", "A rule of some length.").err
    assert "budget" in pitfalls("lint").out
    world.write("pitfalls.toml", "budget = 5\n", world.kb)
    assert "the constraints" in pitfalls("lint", code=1).out


def test_fix_normalises_once(world, pitfalls):
    clean = world.lessons()
    world.write(
        "references/git.md",
        b"\xef\xbb\xbf" + clean["references/git.md"].replace(b"\n- ", b"\r\n* "),
        world.kb,
    )
    pitfalls("lint")
    assert pitfalls("lint", "--fix", "--json").json["fixed"] == ["references/git.md"]
    assert world.lessons() == clean
    assert pitfalls("lint", "--fix", "--json").json["fixed"] == []


def test_annotations_keep_text_as_text(world):
    world.edit("git.md", "`npm i`", "`50% ::error::x`")
    (line,) = world.pitfalls("lint", "--format", "github", code=1).out.splitlines()
    assert line.startswith("::error file=references/git.md,line=7,title=bad-check::")
    assert "50%25" in line


def test_an_annotation_repeats_its_place_for_the_log(world, pitfalls):
    world.add("a.b", "A rule.", "--general")
    world.edit("a.md", "A rule.", "A rule.\n\n## bad key\n\nText.")
    first = pitfalls("lint", "--format", "github", code=1).out.splitlines()[0]
    assert first.split("::")[2].startswith("references/a.md:")
