"""A briefing: lessons within a budget, each shown whole or named in an index.

    [team-pitfalls] Lessons for shop.
    Constraints:
    - deps.install: Install with pnpm, never npm.
    Index. Before you act, read each that may bear on the task: pitfalls show AREA.NAME AREA.NAME
    - db: no-drop-column (constraint), replica-lag
    - ui (12): dark-mode, …
    An area with a count has more: pitfalls list --area AREA

Each method returns a new briefing that has as much more as fits. The size is always that of the
real text, so no second model of the layout can drift from it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.text import BYTES_PER_TOKEN, clip_to_tokens, estimate_tokens, format_count
from team_pitfalls.knowledge.precheck.lines import format_name, format_opening, format_whole
from team_pitfalls.knowledge.stale.warnings import Warnings
from team_pitfalls.lessons.key import get_key_area
from team_pitfalls.lessons.lesson import Lesson

_HEADINGS = "Constraints:", "Terms:", "Directives:", "Facts:", "Consider:"
_INDEX = "Index. Before you act, read each that may bear on the task: pitfalls show {0} {0}"
_MORE_IN_AREAS = "An area with a count has more: pitfalls list --area AREA"
_OPENING_BYTES = range(20, 101, 4)


class Briefing(NamedTuple):
    """What an agent is told of some lessons."""

    title: str
    budget: int
    lesson_counts: Counter[str]  # By area, for all the lessons.
    warnings: Warnings  # For the lessons that are stale.
    areas: tuple[str, ...] = ()  # Those that have a line in the index.
    whole: tuple[Lesson, ...] = ()
    named: tuple[Lesson, ...] = ()
    opening_bytes: int = 0  # How much of its rule follows each name.

    @classmethod
    def begin(
        cls, title: str, lessons: Iterable[Lesson], budget: int, warnings: Warnings | None = None
    ) -> "Briefing":
        """Begin a briefing that only says how many lessons there are."""
        counts = Counter(get_key_area(lesson.key) for lesson in lessons)
        return cls(title, budget, counts, warnings or {})

    def show(self, lessons: Iterable[Lesson], budget: int | None = None) -> "Briefing":
        """Show lessons whole, in their order, while the text stays within a budget."""
        shown = set(self.whole)
        unshown = (lesson for lesson in lessons if lesson not in shown)
        candidates = self._take_first(unshown, format_whole)
        return self._grow(
            lambda count: self._add_whole(candidates[:count]), len(candidates), budget
        )

    def show_all(self, lessons: Sequence[Lesson]) -> "Briefing | None":
        """Show all of some lessons whole, or return None if they do not fit."""
        if len(self._take_first(lessons, format_whole)) < len(lessons):
            return None
        shown = set(self.whole)
        complete = self._add_whole(tuple(lesson for lesson in lessons if lesson not in shown))
        return complete if complete.tokens <= self.budget else None

    def name(self, lessons: Iterable[Lesson]) -> "Briefing":
        """Name lessons in their areas' lines, in their order."""
        in_view = {*self.whole, *self.named}
        areas = set(self.areas)
        unnamed = (
            lesson
            for lesson in lessons
            if lesson not in in_view and get_key_area(lesson.key) in areas
        )
        candidates = self._take_first(unnamed, lambda lesson: lesson.key.partition(".")[2])
        return self._grow(
            lambda count: self._replace(named=self.named + candidates[:count]), len(candidates)
        )

    def list_areas(self) -> "Briefing":
        """Give each area a line. If not all fit, they take half of the room that is left."""
        areas = tuple(self.lesson_counts)
        complete = self._replace(areas=areas)
        if complete.tokens <= self.budget:
            return complete
        halfway = (self.tokens + self.budget) // 2
        return self._grow(lambda count: self._replace(areas=areas[:count]), len(areas), halfway)

    def add_opening_words(self) -> "Briefing":
        """Follow each name with the start of its rule, if all are named and there is room."""
        room = (self.budget - self.tokens) * BYTES_PER_TOKEN
        if self.omitted or room < len(self.named) * _OPENING_BYTES[0]:
            return self
        sizes = 0, *_OPENING_BYTES
        return self._grow(lambda step: self._replace(opening_bytes=sizes[step]), len(sizes) - 1)

    @property
    def omitted(self) -> int:
        """How many lessons are neither shown nor named."""
        return self.lesson_counts.total() - len(self.whole) - len(self.named)

    @property
    def tokens(self) -> int:
        return estimate_tokens(self._format())

    @property
    def text(self) -> str:
        return clip_to_tokens(self._format(), self.budget)  # Even the title may not fit.

    def to_json(self) -> Json:
        """Build the briefing's part of the output of `precheck --json`."""
        by_level: dict[str, list[Json]] = {"constraint": [], "directive": [], "consider": []}
        for lesson in self.whole:
            fields = lesson.to_json()
            del fields["seen"]  # The output keeps the count of sightings, but not their notes.
            by_level[lesson.level].append(fields | {"stale": self.warnings.get(lesson.id)})
        return {
            "constraints": by_level["constraint"],
            "directives": by_level["directive"],
            "consider": by_level["consider"],
            "index": [
                {"key": lesson.key, "repo": lesson.repo, "level": lesson.level}
                for lesson in self.named
            ],
            "omitted": self.omitted,
            "tokens": estimate_tokens(self.text),
        }

    def _add_whole(self, lessons: tuple[Lesson, ...]) -> "Briefing":
        shown = set(lessons)
        named = tuple(lesson for lesson in self.named if lesson not in shown)
        return self._replace(whole=self.whole + lessons, named=named)

    def _take_first(
        self, lessons: Iterable[Lesson], format: Callable[[Lesson], str]
    ) -> tuple[Lesson, ...]:
        """Take lessons until their texts alone would exceed the budget. This bounds the work."""
        taken = []
        room = self.budget * BYTES_PER_TOKEN
        for lesson in lessons:
            room -= len(format(lesson))
            if room < 0:
                break
            taken.append(lesson)
        return tuple(dict.fromkeys(taken))

    def _grow(
        self, build: Callable[[int], "Briefing"], most: int, budget: int | None = None
    ) -> "Briefing":
        """Return `build(count)` for the highest count that fits, up to `most`."""
        limit = min(budget or self.budget, self.budget)
        # The last lesson may save more than it costs, since the counts and hints then go.
        if most and build(most).tokens <= limit:
            return build(most)
        count = bisect_left(range(1, most), True, key=lambda count: build(count).tokens > limit)
        return build(count)

    def _format(self) -> str:
        lines = [
            self.title,
            *_format_whole_lessons(self.whole, self.warnings),
            *self._format_index(),
        ]
        return "\n".join(lines) + "\n"

    def _format_index(self) -> list[str]:
        if self.opening_bytes and self.named:
            by_area = sorted(self.named, key=lambda lesson: get_key_area(lesson.key))
            openings = [format_opening(lesson, self.opening_bytes) for lesson in by_area]
            return [_INDEX.format("KEY"), *openings]

        names_by_area: dict[str, list[str]] = {area: [] for area in self.areas}
        for lesson in self.named:
            area, _, name = format_name(lesson).partition(".")
            names_by_area[area].append(name)
        counts = self.lesson_counts - Counter(get_key_area(lesson.key) for lesson in self.whole)
        lines = []
        has_counts = False
        for area, names in names_by_area.items():
            count = counts.pop(area, 0)
            if len(names) < count:
                lines.append(f"- {area} ({count}): {', '.join([*names, '…'])}")
                has_counts = True
            elif names:
                lines.append(f"- {area}: {', '.join(names)}")
        if lines:
            lines.insert(0, _INDEX.format("AREA.NAME"))
        if has_counts:
            lines.append(_MORE_IN_AREAS)
        if counts:
            lines.append(f"And {format_count(counts.total(), 'lesson')} more: pitfalls list")
        return lines


def _format_whole_lessons(lessons: Sequence[Lesson], warnings: Warnings) -> list[str]:
    sections = {heading: [heading] for heading in _HEADINGS}
    for lesson in lessons:
        warning = f" {warnings[lesson.id]}" if lesson.id in warnings else ""
        sections[_choose_heading(lesson)].append(format_whole(lesson) + warning)
    return [line for lines in sections.values() if len(lines) > 1 for line in lines]


def _choose_heading(lesson: Lesson) -> str:
    if lesson.blocks:
        return "Constraints:"
    if lesson.level == "directive":
        return "Directives:"
    if lesson.terms:
        return "Terms:"
    return "Facts:" if lesson.type == "fact" else "Consider:"
