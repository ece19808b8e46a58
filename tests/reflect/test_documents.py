"""`reflect` on files, and its findings about the lessons."""

import pytest

from tests.world import TOKEN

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
ORIGINAL = "### P-001: 漏跑检查\n\n- **一句话结论**: 提交前先跑检查。\n- **标签**: git, 提交\n"


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_ledgers_become_a_plan_with_their_keys_and_dates_and_no_more(world, pitfalls, saved):
    files = [world.write("LEARNINGS.md", saved(LEARNINGS)), world.write("git.md", saved(ORIGINAL))]
    for _ in range(2):
        pitfalls("reflect", *files, "--plan", "plan")
        pitfalls("apply", "plan")
    found = {entry["key"]: entry for entry in pitfalls("list", "--json").json["entries"]}
    assert {key: (e["type"], e["rule"], e["count"]) for key, e in found.items()} == {
        "docker.floating-tag": ("rule", "The kiln image needs a pinned tag.", 2),
        "git.p-001": ("rule", "提交前先跑检查。", 0),
        "learnings.glaze-export": ("request", "Export glazes.", 1),
        "learnings.oven-timeout": ("error", "The oven test times out. Preheat it.", 1),
    }
    dates = [seen["at"] for seen in found["docker.floating-tag"]["seen"]]
    assert dates == ["2026-01-05T10:00:00Z", "2026-02-01T00:00:00Z"]
    assert TOKEN not in (world.project / "plan").read_text()


def test_the_projects_guides_are_read_without_what_export_wrote(world, pitfalls):
    world.add("a.one", "Exported words.")
    guides = "CONTRIBUTING.md", "AGENTS.md", "gotchas.md", ".github/workflows/ci.yml"
    for name in (*guides, "README.md"):
        world.write(name, f"- run: make {name}\n")
    pitfalls("export")
    found = pitfalls("reflect", "--json").json["candidates"]
    assert {(c["kind"], c["source"]) for c in found} == {("document", name) for name in guides}
    assert not any("Exported words" in c["text"] or "pitfalls" in c["text"] for c in found)


def test_findings_are_reported_and_nothing_is_merged(world, pitfalls):
    world.write("src/a.py", "")
    world.apply(
        {"key": "a.pin", "rule": "Pin the base image of the kiln by digest."},
        {"key": "a.digest", "rule": "Pin the kiln base image by its digest, always."},
        {"key": "b.poll", "rule": "Poll the realtime queue."},
        {"key": "b.no-poll", "rule": "Never poll the realtime queue."},
        {"key": "c.gone", "rule": "Mind it.", "paths": ["src/**", "legacy/**"]},
        *({"key": f"big.k{n}", "rule": f"word{n}."} for n in range(8)),
    )
    before, found = world.lessons(), pitfalls("reflect", "--json").json["findings"]
    assert {finding["kind"]: sorted(finding["keys"])[:2] for finding in found} == {
        "look-alike": ["a.digest", "a.pin"],
        "contradiction": ["b.no-poll", "b.poll"],
        "missing-path": ["c.gone"],
        "skill": ["big.k0", "big.k1"],
    }
    assert world.lessons() == before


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


def test_rule_files_are_found_at_any_depth_with_their_paths(world, pitfalls):
    for name, (text, _) in RULE_FILES.items():
        world.write(name, text)
    for name in "docs/a.md", "vendor/x/AGENTS.md", ".github/workflows/nightly.yml":
        world.write(name, "on: schedule\njobs:\n  - run: make noise")
    found = pitfalls("reflect", "--json").json["candidates"]
    assert {each["source"]: each["paths"] for each in found} == {
        name: paths for name, (_, paths) in RULE_FILES.items()
    }


def test_an_index_that_is_named_brings_its_notes(world, pitfalls):
    world.write("notes/index.md", "- [One](one.md)")
    world.write("notes/one.md", "A note.")
    found = pitfalls("reflect", "notes/index.md", "--json").json["candidates"]
    assert [each["source"] for each in found] == ["notes/index.md", "notes/one.md"]


def test_a_long_file_comes_in_pages_and_a_model_gets_them_all(world, pitfalls):
    rules = [f"- Module {number} keeps its settings beside its tests." for number in range(700)]
    world.write("CLAUDE.md", "\n".join(rules))
    pages = [pitfalls("reflect").out]
    while "next page" in pages[-1]:
        pages.append(pitfalls("reflect").out)
    assert len(pages) > 1 and all("".join(pages).count(rule) == 1 for rule in rules)
    assert "shown before" in pitfalls("reflect").err
    pitfalls("reflect", "CLAUDE.md", "--with", f"cat >> {world.root}/sent; echo NOTHING")
    assert all(rule in (world.root / "sent").read_text() for rule in rules)


def test_the_brief_asks_for_missing_phrases_a_batch_at_a_time(world, pitfalls):
    facts = [{"key": f"env.k{n:02}", "rule": f"Fact {n}.", "type": "fact"} for n in range(20)]
    world.apply(*facts, {"key": "a.always", "rule": "Always."})
    brief = pitfalls("reflect").out
    assert "env.k14 (repo" in brief and "env.k15 (repo" not in brief and "a.always" not in brief
    world.apply(*({"op": "update", "key": each["key"], "when": ["x"]} for each in facts[:15]))
    assert "env.k19 (repo" in pitfalls("reflect").out


def test_an_imported_error_has_a_symptom_and_a_reused_number_merges_nothing(world, pitfalls):
    entry = "## [ERR-20260301-001] a b\n\n### Summary\n{}\n\n### Error\n```\n{}\n```\n\n"
    errors = entry.format("Clamp it.", "OverflowError: not finite at /tmp/a.py") + entry.format(
        "B.", "b"
    )
    world.write("ERRORS.md", errors)
    pitfalls("reflect", "ERRORS.md", "--plan", "plan")
    pitfalls("apply", "plan")
    found = pitfalls("list", "--json").json["entries"]
    assert [each["symptom"] for each in found] == ["OverflowError: not finite at", None]
