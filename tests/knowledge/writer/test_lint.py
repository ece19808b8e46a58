"""The faults that `lint` finds in lesson files, and those that `lint --fix` can repair."""

import codecs

import pytest

from tests.world import BLOCKS, NPM, TOKEN

SEEN = "- **Seen:** 2026-01-01T00:00:00Z in `t`\n"  # This is the last line of git.md.
SECOND_COPY = "\n## git.tags\n\n{rule}\n\n- **Level:** directive\n"


@pytest.fixture(scope="module")
def world_with_lessons(template, tmp_path_factory):
    """Fill references/git.md, where `git.npm` starts at line 7 and `git.tags` at line 17."""
    world = template.copy_to(tmp_path_factory.mktemp("lessons"))
    world.add("git.npm", "Use bun.", "--general", *NPM, *BLOCKS)
    world.apply(
        {"key": "git.tags", "repo": None, "rule": "Sign tags.", "at": "2026-01-01", "task": "t"}
    )
    return world


@pytest.fixture
def world(world_with_lessons, tmp_path):
    return world_with_lessons.copy_to(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "fault", "is_fixable"),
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
        (SEEN, SEEN + SECOND_COPY.format(rule="Other words."), "git.md:24: duplicate-key", False),
        (SEEN, SEEN + SECOND_COPY.format(rule="Sign tags."), "git.md:24: duplicate-key", True),
        ("## git.tags", "## ci.tags", "git.md:17: wrong-file", True),
        ("Sign tags.", "Sign all tags.", "INDEX.md:6: stale-index", True),
        ("Sign tags.", "<<<<<<< a\nOne.\n=======\nTwo.\n>>>>>>> b", "git.md:19: conflict", False),
        (SEEN, f"<<<<<<< a\n{SEEN}=======\n>>>>>>> b\n", "git.md:22: conflict", True),
        ("Sign tags.", f"Use {TOKEN}.", "git.md:19: secret", False),
        ("Sign tags.", "Sign\u202e tags.", "git.md:19: hidden-text", False),
        ("`npm i`", "`yarn`", "git.md:7: bad-check", False),
    ],
    ids=[
        "unknown level",
        "long rule",
        "long phrase",
        "long note",
        "blank rule",
        "misspelled field",
        "doubled field",
        "same key with another rule",
        "same key with the same rule",
        "key in the wrong file",
        "stale index",
        "conflict in the rule",
        "conflict in the sightings",
        "secret",
        "hidden text",
        "example that is not caught",
    ],
)
def test_a_fault_fails_lint_and_is_reported_with_its_place(world, old, new, fault, is_fixable):
    world.edit("git.md", old, new)

    report = world.pitfalls("lint", "--kb", ".", cwd=world.kb, code=1).out

    assert f"references/{fault}" in report
    assert TOKEN not in report
    world.pitfalls("lint", "--fix", code=0 if is_fixable else 1)


def test_the_make_target_of_a_knowledge_base_runs_lint(world):
    world.edit("git.md", "directive", "urgent")

    report = world.run("make", "lint-pitfalls", cwd=world.kb, code=2).out

    assert "references/git.md:21: schema" in report


def test_bytes_that_are_not_utf8_are_reported_with_their_line(world, pitfalls):
    file = world.kb / "references/git.md"
    file.write_bytes(file.read_bytes().replace(b"Sign", "签名".encode("gbk")))

    assert "references/git.md:19: encoding" in pitfalls("lint", "--fix", code=1).out


def test_exceeding_the_budget_warns_and_fails_once_the_constraints_alone_do(world, pitfalls):
    world.write("pitfalls.toml", "budget = 25\n", world.kb)
    assert "budget is 25" in pitfalls("add", "a.long", "A rule of some length.").err
    assert "budget" in pitfalls("lint").out

    world.write("pitfalls.toml", "budget = 5\n", world.kb)
    assert "the constraints" in pitfalls("lint", code=1).out


def test_fix_restores_the_standard_layout_and_then_has_nothing_to_do(world, pitfalls):
    clean_files = world.lessons()
    with_other_bullets = clean_files["references/git.md"].replace(b"\n- ", b"\r\n* ")
    world.write("references/git.md", codecs.BOM_UTF8 + with_other_bullets, world.kb)
    pitfalls("lint")

    assert pitfalls("lint", "--fix", "--json").json["fixed"] == ["references/git.md"]
    assert world.lessons() == clean_files
    assert pitfalls("lint", "--fix", "--json").json["fixed"] == []


def test_a_github_annotation_escapes_the_text_that_it_quotes(world, pitfalls):
    world.edit("git.md", "`npm i`", "`50% ::error::x`")

    (annotation,) = pitfalls("lint", "--format", "github", code=1).out.splitlines()

    assert annotation.startswith("::error file=references/git.md,line=7,title=bad-check::")
    assert "50%25" in annotation


def test_a_github_annotation_repeats_its_place_in_the_message_for_the_log(world, pitfalls):
    world.add("a.b", "A rule.", "--general")
    world.edit("a.md", "A rule.", "A rule.\n\n## bad key\n\nText.")

    annotations = pitfalls("lint", "--format", "github", code=1).out.splitlines()

    message = annotations[0].split("::")[2]
    assert message.startswith("references/a.md:")
