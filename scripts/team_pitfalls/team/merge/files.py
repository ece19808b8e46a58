"""Merging files of lessons: reading them as lessons, and putting the result back into them."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from team_pitfalls.base.names import SETTINGS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.knowledge.markdown import conflicts, index
from team_pitfalls.knowledge.markdown.conflicts import Side
from team_pitfalls.knowledge.markdown.render import (
    default_header,
    render_body,
    render_file,
    render_lesson,
)
from team_pitfalls.lessons.layout import get_layer_for_path, get_lesson_path, is_lesson_file
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.team import snapshot
from team_pitfalls.team.merge.all_lessons import Sides, merge_all
from team_pitfalls.team.merge.one_lesson import Conflict, merge_sets, pick_three_way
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
    # These files cannot be merged by lesson, and need not be, since the sides do not disagree.
    taken_whole: Files = {}
    by_lesson: dict[str, _Versions] = {}
    obstacles = {}
    for path in sorted(without_indexes(base | ours | theirs)):
        versions = _Versions(base.get(path), ours.get(path), theirs.get(path))
        obstacle = _find_obstacle(path, versions)
        if not obstacle:
            by_lesson[path] = versions
            continue
        candidates = pick_three_way(*versions)
        if len(candidates) > 1:
            raise obstacle
        text = candidates[0]
        if text is not None:
            taken_whole[path] = text
            obstacles[path] = obstacle

    changed = [path for path, versions in by_lesson.items() if len(set(versions)) > 1]
    for side in ours, theirs:
        _refuse_duplicate_keys({path: side[path] for path in changed if path in side})
    result = merge(*map(snapshot.lessons, (base, ours, theirs)))

    by_path = _group_by_path(result, ours, theirs)
    files = dict(taken_whole)
    for path, versions in by_lesson.items():
        text = _render_merged_file(path, by_path[path], versions)
        if text is not None:
            files[path] = text
    for path in filter(is_lesson_file, obstacles):
        if set(by_path[path]) - set(parsed(path, files[path]).lessons):
            raise obstacles[path]  # a lesson has moved into it
    return Merged(files, result.conflicts)


def replace_lessons(files: Files, lessons: Sides, elsewhere: Files) -> Files:
    """Rewrite `files` to hold `lessons`. A lesson that is new goes where `elsewhere` has it."""
    by_path = _group_by_path(lessons, files, elsewhere)
    old = parse_sides(files)
    result = dict(files)
    for path in filter(is_lesson_file, {*files, *by_path}):
        texts = [conflicts.side(files.get(path, ""), side) for side in (Side.OURS, Side.THEIRS)]
        documents = [parsed(path, text) for text in texts]
        ids: set[LessonId] = set()
        for document in documents:
            ids.update(lesson.id for lesson in document.lessons)
        old_results = [_get_result(id, old) for id in sorted(ids, key=lambda id: id[1])]
        if by_path[path] == old_results:
            continue
        for document in documents:
            if document.damage:
                raise document.damage.refusal()
        our_text = texts[0] or None
        new_text = _render_merged_file(path, by_path[path], _Versions(our_text, our_text, our_text))
        if new_text:
            result[path] = new_text
        else:
            result.pop(path, None)
    return result


def parse_sides(files: Files) -> Sides:
    """The lessons in files that may have a conflict's markers."""
    ours = snapshot.lessons(one_side(files, Side.OURS))
    theirs = snapshot.lessons(one_side(files, Side.THEIRS))
    return Sides(ours, theirs)


def one_side(files: Files, side: Side) -> Files:
    """Files with every conflict settled for one side."""
    settled = dict(files)
    for path, text in files.items():
        if conflicts.has_markers(text):
            settled[path] = conflicts.side(text, side)
    return settled


def rebuild_indexes(files: Files) -> Files:
    """Files with their indexes made anew."""
    return without_indexes(files) | index.render_indexes(snapshot.documents(files))


def merge_index(path: str, *texts: str) -> str:
    """An index from its three versions, for when Git shows us no other file."""
    base, ours, theirs = map(index.read_rows, texts)
    rows = {}
    for key in merge_sets(base.rows, ours.rows, theirs.rows):
        our_row = ours.rows.get(key) or theirs.rows[key]
        their_row = theirs.rows.get(key, our_row)
        base_row = base.rows.get(key, our_row)
        cells = []
        for versions in zip(base_row, our_row, their_row, strict=True):
            # If both sides changed a cell, `min` gives the same result whichever side is ours.
            cells.append(min(pick_three_way(*versions)))
        rows[key] = index.Row(*cells)
    repos = merge_sets(base.repos, ours.repos, theirs.repos)
    return index.render_rows(get_layer_for_path(path), index.Index(rows, repos))


def _find_obstacle(path: str, versions: _Versions) -> Refusal | None:
    """Why a file cannot be merged by lesson, if it cannot."""
    if path == SETTINGS:
        hint = "Undo your change to it, run `pitfalls sync`, and make the change again."
        return Refusal("diverged", f"Both sides changed {SETTINGS}. {hint}")
    for whose, text in ("Yours", versions.ours), ("Theirs", versions.theirs):
        document = parsed(path, text or "")
        keys = [lesson.key for lesson in document.lessons]
        if document.damage or len(set(keys)) < len(keys):
            cause = document.damage or f"{path} has a key twice"
            return Refusal("damaged", f"Both sides changed {path}. {whose} must be mended: {cause}")
    return None


def _refuse_duplicate_keys(files: Files) -> None:
    first_seen: dict[LessonId, tuple[str, Lesson]] = {}
    for document in snapshot.documents(files):
        for lesson in document.lessons:
            first_path, first_lesson = first_seen.setdefault(lesson.id, (document.path, lesson))
            if first_lesson != lesson:
                message = f"{lesson.key} is on file twice, in {first_path} and {document.path}"
                raise Refusal("damaged", f"{message}. Run: pitfalls lint")


def _group_by_path(result: Sides, *sources: Files) -> dict[str, list[Lesson | Conflict]]:
    """The lessons of each file, sorted by key.

    A lesson stays in a file that had it in `sources`, preferably the one where it belongs.
    """
    places: dict[LessonId, list[str]] = defaultdict(list)
    for files in sources:
        for side in Side.OURS, Side.THEIRS:
            for document in snapshot.documents(one_side(files, side)):
                for lesson in document.lessons:
                    places[lesson.id].append(document.path)

    by_path: dict[str, list[Lesson | Conflict]] = defaultdict(list)
    for id in sorted({*result.ours, *result.theirs}, key=lambda id: id[1]):
        home = get_lesson_path(result.ours.get(id) or result.theirs[id])
        path = home if home in places[id] else min(places[id], default=home)
        by_path[path].append(_get_result(id, result))
    return by_path


def _get_result(id: LessonId, result: Sides) -> Lesson | Conflict:
    conflict = Conflict(result.ours.get(id), result.theirs.get(id))
    return conflict.lesson if conflict.ours == conflict.theirs else conflict


def _render_merged_file(
    path: str, merged: list[Lesson | Conflict], versions: _Versions
) -> str | None:
    """The text of a file with the merged lessons, or None if nothing is left in it."""
    headers = pick_three_way(*(parsed(path, text or "").header or "" for text in versions))
    for text in (*pick_three_way(*versions), versions.theirs, versions.ours):
        document = parsed(path, text or "")
        lessons = sorted(document.lessons, key=lambda lesson: lesson.key)
        if lessons == merged and [document.header] == headers:
            return text  # one side has it all, so its hand formatting stays
    if not merged and headers == [default_header(path)]:
        return None
    header = headers[0] if len(headers) == 1 else conflicts.mark(*headers)
    return render_file(path, header, map(_render_section, merged))


def _render_section(merged: Lesson | Conflict) -> str:
    if not isinstance(merged, Conflict):
        return render_lesson(merged)
    ours, theirs = merged
    if ours and theirs:
        return f"## {ours.key}\n\n{conflicts.mark(render_body(ours), render_body(theirs))}"
    our_text = render_lesson(ours) if ours else ""
    their_text = render_lesson(theirs) if theirs else ""
    return conflicts.mark(our_text, their_text)
