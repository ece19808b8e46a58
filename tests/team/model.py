"""What a team has asked for, kept apart from the product: it has its own reader, and no merge.

Each rule, check and sighting that a test writes has a token of its own, such as `rule7`. A token
may be missing at the end only if somebody saw it and removed it, retired the lesson that it was
on, or was shown a conflict about it.
"""

import re
from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Held:
    active: bool
    into: str | None
    words: set
    notes: list


def one_side(text, ours):
    conflict = r"(?ms)^<{7} [^\n]*\n(.*?)^={7}\n(.*?)^>{7} [^\n]*\n"
    return re.sub(conflict, r"\1" if ours else r"\2", text)


def lesson_files(kb):
    return [file for file in sorted((kb / "references").rglob("*.md")) if file.name != "INDEX.md"]


def read(kb, ours=True):
    """Each lesson by its layer and key."""
    view = {}
    for file in lesson_files(kb):
        repo = None if file.parent.name == "references" else file.parent.name
        for section in one_side(file.read_text(), ours).split("\n## ")[1:]:
            key = section.split("\n")[0]
            into = re.search(r"\*\*Into:\*\* `(.*)`", section)
            words = set(re.findall(r"\b(?:rule|tool)\d+", section))
            notes = re.findall(r"\bnote\d+", section)
            held = Held("**Status:** retired" not in section, into and into[1], words, notes)
            assert view.setdefault((repo, key), held) is held or ours is None, f"{key} is twice"
    return view


def chain(view, id):
    """A lesson, and those that it is merged into."""
    ids = [id]
    while id in view and view[id].into:
        found = [(layer, view[id].into) for layer in (id[0], None)]
        found = [each for each in found if each in view and each not in ids]
        if not found:
            break
        id = min(found, key=lambda each: not view[each].active)
        ids.append(id)
    return ids


def in_force(view):
    return {word for held in view.values() if held.active for word in held.words}


def notes(view):
    return Counter(note for held in view.values() for note in held.notes)


@dataclass
class Model:
    put_on: dict = field(default_factory=dict)  # each token, and the lessons that have had it
    removed: set = field(default_factory=set)  # tokens
    retired: set = field(default_factory=set)  # lessons
    deleted: set = field(default_factory=set)

    def saw(self, view):
        for id, held in view.items():
            for token in [*held.words, *held.notes]:
                self.put_on.setdefault(token, set()).add(id)

    def wrote(self, before, after):
        """Somebody's own write, or their choice in a conflict."""
        self.saw(after)
        self.removed |= in_force(before) - in_force(after)
        self.removed |= set(notes(before)) - set(notes(after))
        for id in before:
            end = chain(after, id)[-1]
            if id not in after or any(each not in after for each in chain(before, id)):
                self.deleted.add(id)
            if end not in after or not after[end].active:
                self.retired.add(id)

    def was_shown(self, ours, theirs):
        for one, other in (ours, theirs), (theirs, ours):
            self.saw(one)
            self.removed |= in_force(one) - in_force(other)

    def verify(self, view):
        counted = notes(view)
        assert [note for note in counted if counted[note] > 1] == [], "sightings are doubled"
        lost = []
        for token, ids in self.put_on.items():
            is_there = token in counted or token in in_force(view)
            dropped = self.deleted if token.startswith("note") else self.retired
            if not is_there and token not in self.removed and not ids & dropped:
                lost.append(token)
        assert lost == []
