"""The ordered stack of layers, and which lesson wins when several have one key.

In the repo `shop`, the stack is shop's layer and then the general one:

    layer     deps.install   git.push   db.backup
    shop      active         retired
    general   active         active     active

`deps.install` means shop's lesson, which shadows the general one. Both other keys mean the general
lesson, since retiring a shadow lifts it.
"""

from collections.abc import Callable, Iterable

from team_pitfalls.lessons.lesson import Lesson, LessonId, Repo

Lookup = Callable[[LessonId], Lesson | None]


def layers_for(repo: Repo) -> tuple[Repo, ...]:
    """The layers that a repo sees, the strongest first."""
    return (None,) if repo is None else (repo, None)


def precedence(lesson: Lesson) -> tuple[bool, bool]:
    """Sorts the lessons that a repo sees: the active before the retired, then by layer."""
    return not lesson.active, lesson.repo is None


def meaning_of(key: str, repo: Repo, lookup: Lookup) -> Lesson | None:
    """The lesson that a key means in a repo. It is retired only if all with that key are."""
    candidates = (lookup((layer, key)) for layer in layers_for(repo))
    return min(filter(None, candidates), key=precedence, default=None)


def successor(lesson: Lesson, key: str, lookup: Lookup) -> Lesson | None:
    """What a key means to a lesson that is merged into it, which is never that lesson itself."""

    def among_others(id: LessonId) -> Lesson | None:
        return None if id == lesson.id else lookup(id)

    return meaning_of(key, lesson.repo, among_others)


def chain_from(lesson: Lesson, lookup: Lookup) -> list[Lesson]:
    """A lesson, what it was merged into, and so on: as far as that leads, and no lesson twice."""
    chain = [lesson]
    while not lesson.active and lesson.into:
        target = successor(lesson, lesson.into, lookup)
        if not target or any(target.id == each.id for each in chain):
            break
        chain.append(lesson := target)
    return chain


def end_of(lesson: Lesson, lookup: Lookup) -> Lesson:
    """The last of that chain. If it is not active, nothing stands in for the lesson."""
    return chain_from(lesson, lookup)[-1]


def seen_from(repo: Repo, lessons: Iterable[Lesson]) -> dict[str, Lesson]:
    """The active lessons that a repo sees, by key, its own first."""
    layers = layers_for(repo)
    return winners(lesson for lesson in lessons if lesson.repo in layers)


def winners(stack: Iterable[Lesson]) -> dict[str, Lesson]:
    """Of the lessons in one stack, the active one that each key means; the repo's first."""
    found: dict[str, Lesson] = {}
    for lesson in sorted(stack, key=precedence):
        if lesson.active:
            found.setdefault(lesson.key, lesson)
    return found
