"""`reflect` reads guides and other tools' ledgers, and reports problems with the lessons."""

import pytest

from tests.world import TOKEN

# A ledger is a file of lessons in another tool's format. This one has three real entries.
LEARNINGS = f"""\
# Learnings

## [LRN-YYYYMMDD-XXX] category

## [LRN-20260105-001] correction

**Logged**: 2026-01-05T10:00:00Z
**Area**: infra

### Summary
The kiln image needs a pinned tag.

### Details
It was pulled with {TOKEN}.

```
## [LRN-20260105-002] only an example
```

### Metadata
- Pattern-Key: Docker.Floating_Tag
- Recurrence-Count: 9
- Last-Seen: 2026-02-01

## [ERR-20260106-A1] oven_timeout

### Summary
The oven test times out.

### Suggested Fix
Preheat it.

## [FEAT-20260107-001] glaze-export

### Requested Capability
Export glazes.
"""
# This is the format of the original team-pitfalls skill.
ORIGINAL_FORMAT = (
    "### P-001: 漏跑检查\n\n- **一句话结论**: 提交前先跑检查。\n- **标签**: git, 提交\n"
)


def list_candidates(world, *files):
    """Return the pieces of text that `reflect` offers as material for lessons."""
    return world.pitfalls("reflect", *files, "--json").json["candidates"]


def import_ledgers(world, *files):
    world.pitfalls("reflect", *files, "--plan", "plan")
    world.pitfalls("apply", "plan")


def list_lessons(world):
    return world.pitfalls("list", "--json").json["entries"]


@pytest.mark.parametrize(
    ("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["LF", "BOM, CRLF"]
)
def test_ledgers_are_imported_once_with_their_keys_and_dates_and_no_secret(world, bom, newline):
    learnings = world.write("LEARNINGS.md", bom + LEARNINGS.replace("\n", newline))
    original = world.write("git.md", bom + ORIGINAL_FORMAT.replace("\n", newline))

    # The second import must add nothing.
    import_ledgers(world, learnings, original)
    import_ledgers(world, learnings, original)

    lessons = {lesson["key"]: lesson for lesson in list_lessons(world)}
    summaries = {}
    for key, lesson in lessons.items():
        summaries[key] = lesson["type"], lesson["rule"], lesson["count"]
    assert summaries == {
        "docker.floating-tag": ("rule", "The kiln image needs a pinned tag.", 2),
        "git.p-001": ("rule", "提交前先跑检查。", 0),
        "learnings.glaze-export": ("request", "Export glazes.", 1),
        "learnings.oven-timeout": ("error", "The oven test times out. Preheat it.", 1),
    }
    dates = [sighting["at"] for sighting in lessons["docker.floating-tag"]["seen"]]
    assert dates == ["2026-01-05T10:00:00Z", "2026-02-01T00:00:00Z"]
    assert TOKEN not in (world.project / "plan").read_text()


def test_an_imported_error_gets_a_symptom_and_entries_with_the_same_id_stay_apart(world):
    entry = (
        "## [ERR-20260301-001] a b\n\n### Summary\n{summary}\n\n### Error\n```\n{error}\n```\n\n"
    )
    first = entry.format(summary="Clamp it.", error="OverflowError: not finite at /tmp/a.py")
    second = entry.format(summary="B.", error="b")
    world.write("ERRORS.md", first + second)

    import_ledgers(world, "ERRORS.md")

    symptoms = [lesson["symptom"] for lesson in list_lessons(world)]
    assert symptoms == ["OverflowError: not finite at", None]


def test_the_projects_guides_are_read_without_what_export_wrote(world):
    world.add("a.one", "Exported words.")
    guides = {"CONTRIBUTING.md", "AGENTS.md", "gotchas.md", ".github/workflows/ci.yml"}
    for name in *guides, "README.md":
        world.write(name, f"- run: make {name}\n")
    world.pitfalls("export")

    candidates = list_candidates(world)

    assert {candidate["source"] for candidate in candidates} == guides
    for candidate in candidates:
        assert candidate["kind"] == "document"
        assert "Exported words" not in candidate["text"]
        assert "pitfalls" not in candidate["text"]


def test_problems_with_the_lessons_are_reported_and_no_lesson_is_changed(world):
    world.write("src/a.py", "")
    large_topic = [{"key": f"big.k{number}", "rule": f"word{number}."} for number in range(8)]
    world.apply(
        {"key": "a.pin", "rule": "Pin the base image of the kiln by digest."},
        {"key": "a.digest", "rule": "Pin the kiln base image by its digest, always."},
        {"key": "b.poll", "rule": "Poll the realtime queue."},
        {"key": "b.no-poll", "rule": "Never poll the realtime queue."},
        {"key": "c.gone", "rule": "Mind it.", "paths": ["src/**", "legacy/**"]},
        *large_topic,
    )
    lessons_before = world.lessons()

    findings = world.pitfalls("reflect", "--json").json["findings"]

    first_keys_by_kind = {finding["kind"]: sorted(finding["keys"])[:2] for finding in findings}
    assert first_keys_by_kind == {
        "look-alike": ["a.digest", "a.pin"],
        "contradiction": ["b.no-poll", "b.poll"],
        "missing-path": ["c.gone"],
        "skill": ["big.k0", "big.k1"],
    }
    assert world.lessons() == lessons_before


# Each file has its text, and the paths that its rules apply to.
RULE_FILES = {
    "AGENTS.md": ("See [the index](notes/index.md) and [the manual](docs/a.md).", []),
    "web/app/CLAUDE.md": ("Use hooks.", ["web/app/**"]),
    ".cursor/rules/a.mdc": (
        "---\nglobs: *.{ts,tsx}, src/**\n---\nBe strict.",
        ["*.ts", "*.tsx", "src/**"],
    ),
    "api/.claude/rules/b.md": ('---\npaths:\n  - "db/**"\n---\nReversible.', ["api/db/**"]),
    ".github/instructions/c.instructions.md": ('---\napplyTo: "**"\n---\nBe kind.', []),
    ".claude/hookify.d.local.md": ("---\npattern: dropdb\n---\nRestore it.", []),
    ".mulch/expertise/db.jsonl": (
        '{"content": "Cents.", "recorded_at": "x", "files": ["a"]}',
        ["a"],
    ),
}


def test_rule_files_are_found_at_any_depth_with_their_paths(world):
    expected_paths = {}
    for name, (text, paths) in RULE_FILES.items():
        world.write(name, text)
        expected_paths[name] = paths
    for ignored_name in "docs/a.md", "vendor/x/AGENTS.md", ".github/workflows/nightly.yml":
        world.write(ignored_name, "on: schedule\njobs:\n  - run: make noise")

    candidates = list_candidates(world)

    assert {candidate["source"]: candidate["paths"] for candidate in candidates} == expected_paths


def test_naming_an_index_brings_the_notes_that_it_links_to(world):
    world.write("notes/index.md", "- [One](one.md)")
    world.write("notes/one.md", "A note.")

    candidates = list_candidates(world, "notes/index.md")

    assert [candidate["source"] for candidate in candidates] == ["notes/index.md", "notes/one.md"]


def test_a_long_file_comes_in_pages_and_a_model_gets_them_all(world, pitfalls):
    rules = [f"- Module {number} keeps its settings beside its tests." for number in range(700)]
    world.write("CLAUDE.md", "\n".join(rules))

    pages = [pitfalls("reflect").out]
    while "next page" in pages[-1]:
        pages.append(pitfalls("reflect").out)
    assert len(pages) > 1
    all_pages = "".join(pages)
    assert all(all_pages.count(rule) == 1 for rule in rules)
    assert "shown before" in pitfalls("reflect").err

    model_input = world.root / "sent"
    pitfalls("reflect", "CLAUDE.md", "--with", f"cat >> {model_input}; echo NOTHING")
    sent_text = model_input.read_text()
    assert all(rule in sent_text for rule in rules)


@pytest.mark.parametrize(
    ("error", "symptom"),
    [
        ("tools/build.sh: No such file", "tools/build.sh: No such file"),
        ("sh: /srv/app/build.sh: Permission denied", "build.sh: Permission denied"),
        ("src/a.ts:12:3: error TS2304: No name fetch", "error TS2304: No name fetch"),
        ("2026-01-02 10:00:00 fatal: bad object 12345678", "fatal: bad object"),
        ("Error: no such file, open '/srv/a.txt'", None),
    ],
)
def test_an_imported_symptom_keeps_what_tells_the_error_from_its_family(world, error, symptom):
    entry = f"## [ERR-20260301-001] a b\n\n### Summary\nFix.\n\n### Error\n```\n{error}\n```\n"
    world.write("ERRORS.md", entry)

    import_ledgers(world, "ERRORS.md")

    assert list_lessons(world)[0]["symptom"] == symptom
