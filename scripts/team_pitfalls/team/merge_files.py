"""Merging whole files, lesson by lesson."""

from collections import defaultdict
from typing import NamedTuple

from team_pitfalls.base.names import SETTINGS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.formats import conflicts, index
from team_pitfalls.formats.conflicts import Side
from team_pitfalls.formats.render import default_header, render_body, render_file, render_lesson
from team_pitfalls.lessons.layout import home_of, layer_of
from team_pitfalls.lessons.lesson import Lesson, LessonId, Lessons
from team_pitfalls.lessons.sighting import in_order
from team_pitfalls.store.stack import successor
from team_pitfalls.team import snapshot
from team_pitfalls.team.merge import Conflict, merge_lesson, merge_sets, pick
from team_pitfalls.team.snapshot import Files, in_layer_order, parsed, without_indexes


class Merged(NamedTuple):
    """Files with both sides' changes. Each conflict is marked in them, on its lesson alone."""

    files: Files
    conflicts: list[Conflict]


class _Versions(NamedTuple):
    """One file in a merge. None where a side does not have it."""

    base: str | None
    ours: str | None
    theirs: str | None


class _Placed(NamedTuple):
    """One side's lessons, and the file of each."""

    lessons: Lessons
    paths: dict[LessonId, str]


def merge_files(base: Files, ours: Files, theirs: Files, since: Lessons | None = None) -> Merged:
    """Merge every file but the indexes. `since` gives some lessons a later base than `base`."""
    files: dict[str, str | None] = {}
    by_lesson: dict[str, _Versions] = {}
    for path in sorted(without_indexes(base | ours | theirs)):
        versions = _Versions(base.get(path), ours.get(path), theirs.get(path))
        if versions.base == versions.ours == versions.theirs:
            files[path] = versions.base
        elif obstacle := _unmergeable(path, versions):
            files[path], *disagreeing = pick(*versions)
            if disagreeing:
                raise obstacle
        else:
            by_lesson[path] = versions

    old, mine, yours = (_placed(side, list(by_lesson)) for side in (base, ours, theirs))
    old.lessons.update(since or {})
    by_path: dict[str, list[Lesson | Conflict]] = defaultdict(list)
    clashes = []
    for id in in_layer_order({*mine.lessons, *yours.lessons}):
        merged = merge_lesson(old.lessons.get(id), mine.lessons.get(id), yours.lessons.get(id))
        if merged is None:
            continue
        if isinstance(merged, Conflict):
            clashes.append(merged)
        places = [mine.paths.get(id), yours.paths.get(id)]
        by_path[_file_for(merged, list(filter(None, places)))].append(merged)

    for path, versions in by_lesson.items():
        files[path] = _render(path, by_path[path], versions)
    return Merged({path: text for path, text in files.items() if text is not None}, clashes)


def unresolved(files: Files) -> list[Conflict]:
    """The conflicts whose markers an earlier merge has left in the files."""
    marked = {path: text for path, text in files.items() if conflicts.has_markers(text)}
    ours = snapshot.lessons(one_side(marked, Side.OURS))
    theirs = snapshot.lessons(one_side(marked, Side.THEIRS))
    disputed = [id for id in {*ours, *theirs} if ours.get(id) != theirs.get(id)]
    return [Conflict(ours.get(id), theirs.get(id)) for id in in_layer_order(disputed)]


def one_side(files: Files, side: Side) -> Files:
    """Files with every conflict settled for one side."""
    return {path: conflicts.side(text, side) for path, text in files.items()}


def with_sightings_moved(files: Files) -> Files:
    """Files in which what one side saw counts at the lesson that the other merged it into."""
    lessons = snapshot.lessons(files)
    changed: Lessons = {}
    for lesson in lessons.values():
        if not lesson.into or not lesson.seen:
            continue
        target = successor(lesson, lesson.into, (lessons | changed).get)
        if target and target.active:
            changed[target.id] = target._replace(seen=in_order({*target.seen, *lesson.seen}))
            changed[lesson.id] = lesson.without_sightings()

    rewritten = {}
    for document in snapshot.documents(files):
        if not any(lesson.id in changed for lesson in document.lessons):
            continue
        if document.damage:
            return files
        sections = (render_lesson(changed.get(each.id, each)) for each in document.lessons)
        rewritten[document.path] = render_file(document.path, document.header, sections)
    return files | rewritten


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


def _placed(files: Files, paths: list[str]) -> _Placed:
    placed = _Placed({}, {})
    for path in paths:
        for lesson in parsed(path, files.get(path, "")).lessons:
            first = placed.paths.setdefault(lesson.id, path)
            if placed.lessons.setdefault(lesson.id, lesson) != lesson:
                said = f"{lesson.key} is on file twice, in {first} and {path}"
                raise Refusal("damaged", f"{said}. Run: pitfalls lint")
    return placed


def _file_for(merged: Lesson | Conflict, places: list[str]) -> str:
    """Of the files in which the two sides have a lesson, the one where it belongs."""
    home = home_of(merged.lesson if isinstance(merged, Conflict) else merged)
    return home if home in places else min(places)


def _render(path: str, merged: list[Lesson | Conflict], versions: _Versions) -> str | None:
    headers = pick(*(parsed(path, text or "").header or "" for text in versions))
    for text in versions.theirs, versions.ours:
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
