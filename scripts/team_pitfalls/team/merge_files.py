"""Merging files of lessons: reading them as lessons, and putting the result back into them."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from team_pitfalls.base.names import SETTINGS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.formats import conflicts, index
from team_pitfalls.formats.conflicts import Side
from team_pitfalls.formats.render import default_header, render_body, render_file, render_lesson
from team_pitfalls.lessons.layout import home_of, is_lesson_file, layer_of
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.team import snapshot
from team_pitfalls.team.merge import Conflict, merge_sets, pick
from team_pitfalls.team.merge_all import Sides, merge_all
from team_pitfalls.team.snapshot import Files, parsed, without_indexes

Merge = Callable[[Lessons, Lessons, Lessons], Sides]


class Merged(NamedTuple):
    """Files with both sides' changes. Each conflict is marked in them, on its lesson alone."""

    files: Files
    conflicts: list[Conflict]


class _Versions(NamedTuple):
    """One file in a merge. None where a side does not have it."""

    base: str | None
    ours: str | None
    theirs: str | None


def merge_files(base: Files, ours: Files, theirs: Files, merge: Merge = merge_all) -> Merged:
    """Merge every file but the indexes."""
    as_they_are: Files = {}  # those that cannot be merged by lesson, and need not be
    by_lesson: dict[str, _Versions] = {}
    obstacles = {}
    for path in sorted(without_indexes(base | ours | theirs)):
        versions = _Versions(base.get(path), ours.get(path), theirs.get(path))
        obstacle = _unmergeable(path, versions)
        if not obstacle:
            by_lesson[path] = versions
            continue
        text, *disagreeing = pick(*versions)
        if disagreeing:
            raise obstacle
        if text is not None:
            as_they_are[path] = text
            obstacles[path] = obstacle

    changed = [path for path, versions in by_lesson.items() if len(set(versions)) > 1]
    for side in ours, theirs:
        _refuse_a_key_twice({path: side[path] for path in changed if path in side})
    result = merge(*map(snapshot.lessons, (base, ours, theirs)))

    by_path = _by_path(result, ours, theirs)
    files = dict(as_they_are)
    for path, versions in by_lesson.items():
        if (text := _render(path, by_path[path], versions)) is not None:
            files[path] = text
    for path in filter(is_lesson_file, obstacles):
        if set(by_path[path]) - set(parsed(path, files[path]).lessons):
            raise obstacles[path]  # a lesson has moved into it
    return Merged(files, result.conflicts)


def with_lessons(files: Files, lessons: Sides, elsewhere: Files) -> Files:
    """Files that hold other lessons. One that they lack goes where `elsewhere` has it."""
    by_path = _by_path(lessons, files, elsewhere)
    old = sides_of(files)
    result = dict(files)
    for path in filter(is_lesson_file, {*files, *by_path}):
        texts = [conflicts.side(files.get(path, ""), side) for side in (Side.OURS, Side.THEIRS)]
        documents = [parsed(path, text) for text in texts]
        ids = {lesson.id for document in documents for lesson in document.lessons}
        if by_path[path] == [_result_for(id, old) for id in sorted(ids, key=lambda id: id[1])]:
            continue
        for document in documents:
            if document.damage:
                raise document.damage.refusal()
        result[path] = _render(path, by_path[path], _Versions(*[texts[0] or None] * 3)) or ""
        if not result[path]:
            del result[path]
    return result


def sides_of(files: Files) -> Sides:
    """The lessons in files that may have a conflict's markers."""
    return Sides(*(snapshot.lessons(one_side(files, side)) for side in (Side.OURS, Side.THEIRS)))


def one_side(files: Files, side: Side) -> Files:
    """Files with every conflict settled for one side."""
    settled = dict(files)
    for path, text in files.items():
        if conflicts.has_markers(text):
            settled[path] = conflicts.side(text, side)
    return settled


def with_indexes(files: Files) -> Files:
    """Files with their indexes made anew."""
    return without_indexes(files) | index.render_indexes(snapshot.documents(files))


def merge_index(path: str, *texts: str) -> str:
    """An index from its three versions, for when Git shows us no other file."""
    base, ours, theirs = map(index.read_rows, texts)
    rows = {}
    for key in merge_sets(base.rows, ours.rows, theirs.rows):
        mine = ours.rows.get(key) or theirs.rows[key]
        yours = theirs.rows.get(key, mine)
        parts = zip(base.rows.get(key, mine), mine, yours, strict=True)
        rows[key] = index.Row(*(min(pick(*part)) for part in parts))
    repos = merge_sets(base.repos, ours.repos, theirs.repos)
    return index.render_rows(layer_of(path), index.Index(rows, repos))


def _unmergeable(path: str, versions: _Versions) -> Refusal | None:
    """Why a file cannot be merged by lesson, if it cannot."""
    if path == SETTINGS:
        way_out = "Undo your change to it, run `pitfalls sync`, and make the change again."
        return Refusal("diverged", f"Both sides changed {SETTINGS}. {way_out}")
    for whose, text in ("Yours", versions.ours), ("Theirs", versions.theirs):
        document = parsed(path, text or "")
        keys = [lesson.key for lesson in document.lessons]
        if document.damage or len(set(keys)) < len(keys):
            cause = document.damage or f"{path} has a key twice"
            return Refusal("damaged", f"Both sides changed {path}. {whose} must be mended: {cause}")
    return None


def _refuse_a_key_twice(files: Files) -> None:
    first: dict[LessonId, tuple[str, Lesson]] = {}
    for document in snapshot.documents(files):
        for lesson in document.lessons:
            path, other = first.setdefault(lesson.id, (document.path, lesson))
            if other != lesson:
                said = f"{lesson.key} is on file twice, in {path} and {document.path}"
                raise Refusal("damaged", f"{said}. Run: pitfalls lint")


def _by_path(result: Sides, *sources: Files) -> dict[str, list[Lesson | Conflict]]:
    """The lessons of each file, in order. Of the files that had one, it goes where it belongs."""
    places: dict[LessonId, list[str]] = defaultdict(list)
    for files in sources:
        for side in Side.OURS, Side.THEIRS:
            for document in snapshot.documents(one_side(files, side)):
                for lesson in document.lessons:
                    places[lesson.id].append(document.path)

    by_path: dict[str, list[Lesson | Conflict]] = defaultdict(list)
    for id in sorted({*result.ours, *result.theirs}, key=lambda id: id[1]):
        home = home_of(result.ours.get(id) or result.theirs[id])
        path = home if home in places[id] else min(places[id], default=home)
        by_path[path].append(_result_for(id, result))
    return by_path


def _result_for(id: LessonId, result: Sides) -> Lesson | Conflict:
    conflict = Conflict(result.ours.get(id), result.theirs.get(id))
    return conflict.lesson if conflict.ours == conflict.theirs else conflict


def _render(path: str, merged: list[Lesson | Conflict], versions: _Versions) -> str | None:
    headers = pick(*(parsed(path, text or "").header or "" for text in versions))
    for text in (*pick(*versions), versions.theirs, versions.ours):
        document = parsed(path, text or "")
        lessons = sorted(document.lessons, key=lambda lesson: lesson.key)
        if lessons == merged and [document.header] == headers:
            return text  # one side has it all, so its hand formatting stays
    if not merged and headers == [default_header(path)]:
        return None
    header = headers[0] if len(headers) == 1 else conflicts.mark(*headers)
    return render_file(path, header, map(_section, merged))


def _section(merged: Lesson | Conflict) -> str:
    if not isinstance(merged, Conflict):
        return render_lesson(merged)
    ours, theirs = merged
    if ours and theirs:
        return f"## {ours.key}\n\n{conflicts.mark(render_body(ours), render_body(theirs))}"
    return conflicts.mark(*(render_lesson(side) if side else "" for side in merged))
