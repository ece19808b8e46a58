"""An independent record of what a team has written, to check that no merge loses any of it.

It shares no code with the product: it has its own reader of lesson files, and no merge.

Each rule, check and sighting that a test writes holds a unique word, called a token: `rule7`,
`tool8` or `note9`. A token may be missing at the end only if somebody saw it and removed it,
retired the lesson that it was on, or was shown a conflict about it.

A "view" is a dictionary of the lessons in one clone at one moment, by `(repo, key)`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

CONFLICT = re.compile(r"(?ms)^<{7} [^\n]*\n(?P<ours>.*?)^={7}\n(?P<theirs>.*?)^>{7} [^\n]*\n")


@dataclass
class StoredLesson:
    active: bool
    merged_into: str | None
    rule_tokens: set  # These come from the rule and from its checks.
    note_tokens: list  # There is one for each sighting.


def resolve_conflicts(text, side):
    """Keep one side of each of Git's conflicts: "ours" or "theirs"."""
    return CONFLICT.sub(lambda conflict: conflict[side], text)


def list_lesson_files(kb):
    files = sorted((kb / "references").rglob("*.md"))
    return [file for file in files if file.name != "INDEX.md"]


def parse_lesson(section):
    into_field = re.search(r"\*\*Into:\*\* `(.*)`", section)
    return StoredLesson(
        active="**Status:** retired" not in section,
        merged_into=into_field[1] if into_field else None,
        rule_tokens=set(re.findall(r"\b(?:rule|tool)\d+", section)),
        note_tokens=re.findall(r"\bnote\d+", section),
    )


def read_lessons(kb, side="ours"):
    """Return a view of a knowledge base, taking the given side of any conflict."""
    view = {}
    for file in list_lesson_files(kb):
        repo = None if file.parent.name == "references" else file.parent.name
        text = resolve_conflicts(file.read_text(), side)
        for section in text.split("\n## ")[1:]:
            key = section.split("\n")[0]
            assert (repo, key) not in view, f"{key} is stored twice"
            view[repo, key] = parse_lesson(section)
    return view


def follow_merges(view, lesson_id):
    """Return the id of a lesson, then that of the lesson it is merged into, and so on."""
    chain = [lesson_id]
    while lesson_id in view and view[lesson_id].merged_into:
        repo, _ = lesson_id
        key = view[lesson_id].merged_into

        # The successor is in the same repo or is general. An active one is preferred.
        places = [(repo, key), (None, key)]
        successors = [place for place in places if place in view and place not in chain]
        if not successors:
            break
        active_successors = [successor for successor in successors if view[successor].active]
        lesson_id = (active_successors or successors)[0]
        chain.append(lesson_id)
    return chain


def collect_active_tokens(view):
    """Return the tokens of the rules and checks that are in force."""
    tokens = set()
    for lesson in view.values():
        if lesson.active:
            tokens |= lesson.rule_tokens
    return tokens


def count_notes(view):
    counts = Counter()
    for lesson in view.values():
        counts.update(lesson.note_tokens)
    return counts


def assert_no_sighting_is_doubled(view):
    doubled = [note for note, count in count_notes(view).items() if count > 1]
    assert doubled == [], f"sightings are doubled: {doubled}"


@dataclass
class Model:
    """Every token that has been written, and what people have removed on purpose."""

    lessons_by_token: dict = field(default_factory=dict)  # All lessons that ever held the token.
    removed_tokens: set = field(default_factory=set)
    retired_lessons: set = field(default_factory=set)
    deleted_lessons: set = field(default_factory=set)

    def record_tokens(self, view):
        for lesson_id, lesson in view.items():
            for token in [*lesson.rule_tokens, *lesson.note_tokens]:
                self.lessons_by_token.setdefault(token, set()).add(lesson_id)

    def record_write(self, before, after):
        """Record somebody's own write, or their choice in a conflict."""
        self.record_tokens(after)
        self.removed_tokens |= collect_active_tokens(before) - collect_active_tokens(after)
        self.removed_tokens |= set(count_notes(before)) - set(count_notes(after))

        for lesson_id in before:
            old_chain = follow_merges(before, lesson_id)
            if any(link not in after for link in old_chain):
                self.deleted_lessons.add(lesson_id)

            successor = follow_merges(after, lesson_id)[-1]
            if successor not in after or not after[successor].active:
                self.retired_lessons.add(lesson_id)

    def record_conflict(self, ours, theirs):
        """Somebody was shown both sides, so a token that only one side has may be dropped."""
        self.record_tokens(ours)
        self.record_tokens(theirs)
        self.removed_tokens |= collect_active_tokens(ours) ^ collect_active_tokens(theirs)

    def verify(self, view):
        """Assert that the final view has no token twice, and lacks none without a reason."""
        assert_no_sighting_is_doubled(view)

        present_tokens = set(count_notes(view)) | collect_active_tokens(view)
        lost = []
        for token, lesson_ids in self.lessons_by_token.items():
            if token in present_tokens or token in self.removed_tokens:
                continue
            # A retired lesson keeps its sightings, so only a deletion excuses the loss of one.
            is_sighting = token.startswith("note")
            dropped_lessons = self.deleted_lessons if is_sighting else self.retired_lessons
            if not lesson_ids & dropped_lessons:
                lost.append(token)
        assert lost == [], f"tokens are lost: {lost}"
