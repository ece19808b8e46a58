"""Merging whole files, lesson by lesson."""

from collections import defaultdict
from typing import NamedTuple

from team_pitfalls.authoring.lint import render_indexes
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.formats import conflicts, index
from team_pitfalls.formats.render import default_header, render_body, render_file, render_lesson
from team_pitfalls.lessons import layout as layers
from team_pitfalls.lessons.lesson import Lesson, LessonId, in_order
from team_pitfalls.store.finding import SETTINGS
from team_pitfalls.team import snapshot
from team_pitfalls.team.merge import Conflict, merge_lesson, merge_sets, pick
from team_pitfalls.team.snapshot import Files, Lessons, parsed


class Merged(NamedTuple):
    """Files with both sides' changes. Each conflict is marked in them, on its lesson alone."""

    files: Files
    conflicts: list[Conflict]


def merge_files(base: Files, ours: Files, theirs: Files, since: Lessons | None = None) -> Merged:
    """Merge every file but the indexes. `since` gives some lessons a later base than `base`."""
    sides = base, ours, theirs
    files: dict[str, str | None] = {}
    paths = []
    for path in sorted(p for p in {*base, *ours, *theirs} if not snapshot.is_index(p)):
        texts = [side.get(path) for side in sides]
        problem = _unmergeable(path, texts) if len(set(texts)) > 1 else None
        if problem and len(pick(*texts)) > 1:
            raise problem
        if problem or len(set(texts)) == 1:
            files[path] = pick(*texts)[0]
        else:
            paths.append(path)
    old, mine, yours = (_placed(side, paths) for side in sides)
    by_path: dict[str, list[Lesson | Conflict]] = defaultdict(list)
    for id in snapshot.in_layer_order({*mine, *yours}):
        places, versions = zip(*(s.get(id, (None, None)) for s in (old, mine, yours)), strict=True)
        merged = merge_lesson((since or {}).get(id, versions[0]), versions[1], versions[2])
        if merged:
            lesson = merged.lesson if isinstance(merged, Conflict) else merged
            found = sorted(filter(None, pick(*places) + list(places[1:])), key=str)
            home = layers.home_of(lesson)
            by_path[home if home in found else found[0]].append(merged)
    for path in paths:
        files[path] = _render(path, by_path[path], [side.get(path) for side in sides])
    found_conflicts = [m for each in by_path.values() for m in each if isinstance(m, Conflict)]
    found_conflicts.sort(key=lambda conflict: (conflict.lesson.repo or "", conflict.lesson.key))
    return Merged({path: text for path, text in files.items() if text is not None}, found_conflicts)


def unresolved(files: Files) -> list[Conflict]:
    """The conflicts whose markers an earlier merge has left in the files."""
    marked = {path: text for path, text in files.items() if conflicts.MARKER.search(text)}
    ours, theirs = (
        snapshot.lessons({path: conflicts.side(text, side) for path, text in marked.items()})
        for side in "<="
    )
    pairs = (
        Conflict(ours.get(id), theirs.get(id)) for id in snapshot.in_layer_order({*ours, *theirs})
    )
    return [pair for pair in pairs if pair.ours != pair.theirs]


def with_sightings_moved(files: Files) -> Files:
    """Files in which what one side saw counts at the lesson that the other merged it into."""
    found, changed = snapshot.lessons(files), dict[LessonId, Lesson]()
    for lesson in [lesson for lesson in found.values() if lesson.into and lesson.seen]:
        places = (found.get((repo, lesson.into or "")) for repo in (lesson.repo, None))
        if target := next((place for place in places if place and place.active), None):
            target = changed.get(target.id, target)
            changed[target.id] = target._replace(seen=in_order({*target.seen, *lesson.seen}))
            changed[lesson.id] = lesson._replace(seen=())
    touched = [d for d in snapshot.documents(files) if any(e.id in changed for e in d.lessons)]
    if any(document.damage for document in touched):
        return files
    return files | {
        d.path: render_file(
            d.path, d.header, (render_lesson(changed.get(e.id, e)) for e in d.lessons)
        )
        for d in touched
    }


def with_indexes(files: Files) -> Files:
    """Files with their indexes made anew."""
    kept = {path: text for path, text in files.items() if not snapshot.is_index(path)}
    return kept | render_indexes(snapshot.documents(files))


def merge_index(path: str, *texts: str) -> str:
    """An index from its three versions, for when Git shows us no other file."""
    (base, ours, theirs), repos = zip(*map(index.read_rows, texts), strict=True)
    rows = {}
    for key in merge_sets(base, ours, theirs):
        sides = [side[key] for side in (ours, theirs) if key in side]
        parts = zip(base.get(key, sides[0]), sides[0], sides[-1], strict=True)
        rows[key] = index.Row(*(min(pick(*part)) for part in parts))
    return index.render_rows(layers.layer_of(path), rows, merge_sets(*repos))


def _unmergeable(path: str, texts: list[str | None]) -> Refusal | None:
    if path == SETTINGS:
        way_out = "Undo your change to it, run `pitfalls sync`, and make the change again."
        return Refusal("diverged", f"Both sides changed {SETTINGS}. {way_out}")
    for whose, text in ("Yours", texts[1]), ("Theirs", texts[2]):
        document = parsed(path, text or "")
        if document.damage or len({e.key for e in document.lessons}) < len(document.lessons):
            cause = document.damage or f"{path} has a key twice"
            return Refusal("damaged", f"Both sides changed {path}. {whose} must be mended: {cause}")
    return None


def _placed(files: Files, paths: list[str]) -> dict[LessonId, tuple[str, Lesson]]:
    placed: dict[LessonId, tuple[str, Lesson]] = {}
    for path in paths:
        for lesson in parsed(path, files.get(path, "")).lessons:
            if placed.setdefault(lesson.id, (path, lesson))[1] != lesson:
                said = f"{lesson.key} is on file twice, in {placed[lesson.id][0]} and {path}"
                raise Refusal("damaged", f"{said}. Run: pitfalls lint")
    return placed


def _render(path: str, merged: list[Lesson | Conflict], texts: list[str | None]) -> str | None:
    documents = [parsed(path, text or "") for text in texts]
    headers = pick(*(document.header or "" for document in documents))
    for text, document in zip(texts[:0:-1], documents[:0:-1], strict=True):
        if sorted(document.lessons, key=lambda e: e.key) == merged and [document.header] == headers:
            return text  # one side has it all, so its hand formatting stays
    if not merged and headers == [default_header(path)]:
        return None
    header = headers[0] if len(headers) == 1 else conflicts.mark(*headers)
    return render_file(path, header, map(_section, merged))


def _section(merged: Lesson | Conflict) -> str:
    if not isinstance(merged, Conflict):
        return render_lesson(merged)
    if merged.ours and merged.theirs:
        bodies = map(render_body, (merged.ours, merged.theirs))
        return f"## {merged.ours.key}\n\n{conflicts.mark(*bodies)}"
    return conflicts.mark(*(render_lesson(side) if side else "" for side in merged))
