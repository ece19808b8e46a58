"""The ordered stack of layers, and which lesson wins when several have one key.

In the repo `shop`, the stack is shop's layer and then the general one:

    layer     deps.install   git.push   db.backup
    shop      active         retired
    general   active         active     active

`deps.install` means shop's lesson, which shadows the general one. Both other keys mean the general
lesson, since a retired lesson shadows nothing. Nor does one that has expired.
"""

from collections.abc import Callable, Iterable

from team_pitfalls.lessons.lesson import Lesson, LessonId, Repo

Lookup = Callable[[LessonId], Lesson | None]


def list_layers_for_repo(repo: Repo) -> tuple[Repo, ...]:
    """Return the layers that a repo sees, the strongest first."""
    return (None,) if repo is None else (repo, None)


def get_precedence(lesson: Lesson) -> tuple[bool, bool, bool]:
    """Return a sort key that puts lessons which have not ended first, and then the repo's."""
    return not lesson.active, lesson.expired, lesson.repo is None


def resolve_lesson_key(key: str, repo: Repo, lookup: Lookup) -> Lesson | None:
    """Find the lesson that a key means in a repo. It is retired only if all with that key are."""
    candidates = (lookup((layer, key)) for layer in list_layers_for_repo(repo))
    return min(filter(None, candidates), key=get_precedence, default=None)


def find_merge_target(lesson: Lesson, key: str, lookup: Lookup) -> Lesson | None:
    """Find the target of merging `lesson` into `key`, which is never that lesson itself."""

    def look_up_other_lesson(id: LessonId) -> Lesson | None:
        return None if id == lesson.id else lookup(id)

    return resolve_lesson_key(key, lesson.repo, look_up_other_lesson)


def follow_merge_chain(lesson: Lesson, lookup: Lookup) -> list[Lesson]:
    """List a lesson, the one that it was merged into, and so on. Stop at a cycle."""
    chain = [lesson]
    while not lesson.active and lesson.into:
        target = find_merge_target(lesson, lesson.into, lookup)
        if not target or any(target.id == earlier.id for earlier in chain):
            break
        chain.append(target)
        lesson = target
    return chain


def find_merge_chain_end(lesson: Lesson, lookup: Lookup) -> Lesson:
    """Follow a lesson's merges to the end. If the result is retired, nothing replaces it."""
    return follow_merge_chain(lesson, lookup)[-1]


def find_lessons_seen_from(repo: Repo, lessons: Iterable[Lesson]) -> dict[str, Lesson]:
    """Return the active lessons that a repo sees, by key, its own first."""
    layers = list_layers_for_repo(repo)
    return pick_winning_lessons(lesson for lesson in lessons if lesson.repo in layers)


def pick_winning_lessons(stack: Iterable[Lesson]) -> dict[str, Lesson]:
    """Map each key in a stack to the active lesson that it means. The repo's keys come first."""
    by_key: dict[str, Lesson] = {}
    for lesson in sorted(stack, key=get_precedence):
        if lesson.active:
            by_key.setdefault(lesson.key, lesson)
    return by_key
