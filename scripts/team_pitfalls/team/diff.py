"""What changed between two states of a knowledge base, for a reviewer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from team_pitfalls.base import markup
from team_pitfalls.base.text import counted, one_line, visible
from team_pitfalls.lessons.layout import shadow
from team_pitfalls.lessons.lesson import CONTENT, LEVELS, Json, Lesson
from team_pitfalls.recall.precheck import always_loaded_cost
from team_pitfalls.recall.ranking import look_alikes
from team_pitfalls.store.cache import layer_of_lessons
from team_pitfalls.team.snapshot import Lessons, in_layer_order

MAX_COMPARED = 200  # new lessons for which look-alikes are sought


class LessonChange(NamedTuple):
    """`kind` is added, reworded, changed, retired, restored, deleted or seen."""

    kind: str
    lesson: Lesson
    old: Lesson | None

    def to_json(self) -> Json:
        """The change as `--json` prints it."""
        return {"kind": self.kind, "key": self.lesson.key, "repo": self.lesson.repo}


def changes(before: Lessons, after: Lessons) -> list[LessonChange]:
    """Each lesson that differs."""
    found = []
    for id in in_layer_order({*before, *after}):
        old, new = before.get(id), after.get(id)
        if old != new:
            found.append(LessonChange(_kind(old, new), new or before[id], old))
    return found


def report(before: Lessons, after: Lessons, budget: int) -> str:
    """The changes in Markdown."""
    found = changes(before, after)
    if not found:
        return "No lesson changed.\n"
    edits = [change for change in found if change.kind != "seen"]
    rows = ["| Change | Entry | Where | What agents are told |", "|---|---|---|---|"]
    parts = ["\n".join([*rows, *map(_row, edits)])] if edits else []
    repos = list(dict.fromkeys(change.lesson.repo for change in edits))
    lists = {
        "Checks": [line for change in edits for line in _enforcement(change, before, after)],
        "Shadows": [line for change in edits for line in _shadows(change, after)],
        "Look-alikes": list(_look_alikes(edits, after)),
        "Budget": list(_costs(repos, before, after, budget)),
    }
    for title, lines in lists.items():
        parts += [f"**{title}**", "\n".join(f"- {line}" for line in lines)] if lines else []
    gains = ((c.lesson, len(c.lesson.seen) - len(c.old.seen)) for c in found if c.old)
    if again := [f"{_name(lesson)} {gain:+}" for lesson, gain in gains if gain and lesson.active]:
        parts.append(f"Seen again: {', '.join(again)}.")
    return "\n\n".join(parts or ["Only the notes of sightings changed."]) + "\n"


def summary(found: list[LessonChange]) -> str:
    """A commit's subject."""
    edits = [change for change in found if change.kind != "seen"]
    if len(edits) == 1:
        return f"Lessons: {edits[0].kind} {edits[0].lesson.key}"
    kinds = [change.kind for change in found]
    return "Lessons: " + (
        ", ".join(f"{kinds.count(k)} {k}" for k in dict.fromkeys(kinds)) or "files"
    )


def _kind(old: Lesson | None, new: Lesson | None) -> str:
    if new is None:
        return "deleted"
    if old is None or old.active != new.active:
        return "retired" if not new.active else "restored" if old else "added"
    if old._replace(seen=()) == new._replace(seen=()):
        return "seen"
    return "reworded" if old.rule != new.rule else "changed"


def _row(change: LessonChange) -> str:
    kind, lesson, old = change
    told = f"{lesson.level}: {_text(lesson.rule)}"
    if kind in ("retired", "deleted"):
        told = f"No longer: {_text(lesson.rule)}"
        told += f" Reason: {_text(lesson.reason)}" if lesson.reason else ""
    elif old:
        told += f" Was: {_text(old.rule)}" if old.rule != lesson.rule else ""
        for name in (*CONTENT[1:-1], "reason"):
            if (was := getattr(old, name)) != (now := getattr(lesson, name)):
                told += f" ({name}: {_text(was)} → {_text(now)})"
    elif lesson.why:
        told += f" Why: {_text(lesson.why)}"
    where = _text(lesson.repo or "every repo") + (
        f", in {_text(lesson.paths)}" if lesson.paths else ""
    )
    cells = kind, markup.span(lesson.key), where, told
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _enforcement(change: LessonChange, before: Lessons, after: Lessons) -> Iterator[str]:
    """What the key stops in its layer, before and after. A shadow replaces the general check."""
    repo, key = change.lesson.id
    old, new = (
        shadow(filter(None, [side.get((repo, key)), side.get((None, key))])).get(key)
        for side in (before, after)
    )
    was, now = _guard(old), _guard(new)
    if was == now:
        return
    if old and new and was and now:
        weaker = LEVELS.index(new.level) < LEVELS.index(old.level)
        label = "Loosened" if weaker or not _covers(new, old) else "Tightened"
        yield f"{label}: {_name(change.lesson)} now {now}; before, it {was}"
    else:
        label = "Newly enforced" if now else "Loosened, no longer enforced"
        yield f"{label}: {_name(change.lesson)} {now or was}"


def _guard(lesson: Lesson | None) -> str:
    if not (lesson and lesson.check and lesson.in_force):
        return ""
    scope = f" in {_text(lesson.paths)}" if lesson.paths and lesson.check.kind == "text" else ""
    verb = "blocks" if lesson.level == "constraint" else "warns"
    return f"{verb} ({markup.span(one_line(lesson.check.describe()))}){scope}"


def _covers(new: Lesson, old: Lesson) -> bool:
    """Whether the new check surely fires wherever the old one did."""
    if not (new.check and old.check) or new.check.kind != old.check.kind:
        return False
    added = set(new.check.patterns) - set(old.check.patterns)
    excepts = new.check.kind == "path" and any(glob.startswith("!") for glob in added)
    same_reach = new.check.require == old.check.require and new.paths in ((), old.paths)
    return same_reach and not excepts and set(old.check.patterns) <= set(new.check.patterns)


def _shadows(change: LessonChange, after: Lessons) -> Iterator[str]:
    lesson, general = change.lesson, after.get((None, change.lesson.key))
    if not (general and general.active):
        return
    if lesson.repo:
        verb = "no longer shadows" if change.kind in ("retired", "deleted") else "shadows"
        yield f"{_name(lesson)} {verb} the general entry: {_text(general.rule)}"
    elif repos := [e.repo for e in after.values() if e.key == lesson.key and e.repo and e.active]:
        yield f"{_name(lesson)} does not reach {_text(tuple(repos))}, where it is shadowed"


def _look_alikes(edits: list[LessonChange], after: Lessons) -> Iterator[str]:
    fresh = [c.lesson for c in edits if c.kind in ("added", "reworded") and c.lesson.active]
    layers = {
        repo: layer_of_lessons(repo, (e for e in after.values() if e.repo == repo and e.active))
        for repo in {None, *(lesson.repo for lesson in fresh[:MAX_COMPARED])}
    }
    told = set()
    for lesson in fresh[:MAX_COMPARED]:
        own = [layers[repo] for repo in {lesson.repo, None}]
        for other in look_alikes(own, (e for layer in own for e in layer.lessons), lesson):
            if (other.id, lesson.id) not in told:
                told.add((lesson.id, other.id))
                yield f"{_name(lesson)} looks like {_name(other)}: {_text(other.rule)}"
    if rest := fresh[MAX_COMPARED:]:
        yield f"{counted(len(rest), 'other entry')} not compared"


def _costs(repos: list[str | None], before: Lessons, after: Lessons, budget: int) -> Iterator[str]:
    everywhere = sorted({repo for repo, _ in after if repo}) if None in repos else []
    for repo in dict.fromkeys([*repos, *everywhere]):
        was, now = (always_loaded_cost(_seen_from(repo, side), repo) for side in (before, after))
        if was != now and (repo in repos or now > budget):
            over = ", **over the budget**" if now > budget else ""
            layer = _text(repo or "every repo")
            yield f"{layer}: {was:,} → {now:,} of {budget:,} tokens always loaded{over}"


def _seen_from(repo: str | None, lessons: Lessons) -> list[Lesson]:
    return list(shadow(e for r in (repo, None) for e in lessons.values() if e.repo == r).values())


def _name(lesson: Lesson) -> str:
    return markup.span(lesson.key) + (f" ({_text(lesson.repo)})" if lesson.repo else "")


def _text(value: str | tuple[str, ...] | None) -> str:
    """Users' text on one line, as text. A word joiner keeps an @name from calling anyone."""
    line = one_line(visible(", ".join(value) if isinstance(value, tuple) else value or "none"))
    parts = rf"{markup.SPAN}|(?<!\w)@(?=\w)"
    return re.sub(parts, lambda m: m[0] if m["code"] else "@\u2060", markup.inline(line))
