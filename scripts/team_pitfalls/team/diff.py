"""What changed between two states of a knowledge base, for a reviewer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from team_pitfalls.base import markup
from team_pitfalls.base.text import counted, one_line, visible
from team_pitfalls.lessons.layout import shadow
from team_pitfalls.lessons.lesson import CONTENT, LEVELS, Entry, Json
from team_pitfalls.recall.precheck import standing_cost
from team_pitfalls.recall.ranking import look_alikes
from team_pitfalls.store.cache import layer_of_entries
from team_pitfalls.team.snapshot import Entries, in_layer_order

MAX_COMPARED = 200  # new entries for which look-alikes are sought


class Change(NamedTuple):
    """`kind` is added, reworded, changed, retired, restored, deleted or seen."""

    kind: str
    entry: Entry
    old: Entry | None

    def to_json(self) -> Json:
        """The change as `--json` prints it."""
        return {"kind": self.kind, "key": self.entry.key, "repo": self.entry.repo}


def changes(before: Entries, after: Entries) -> list[Change]:
    """Each entry that differs."""
    found = []
    for id in in_layer_order({*before, *after}):
        old, new = before.get(id), after.get(id)
        if old != new:
            found.append(Change(_kind(old, new), new or before[id], old))
    return found


def report(before: Entries, after: Entries, budget: int) -> str:
    """The changes in Markdown."""
    found = changes(before, after)
    if not found:
        return "No lesson changed.\n"
    edits = [change for change in found if change.kind != "seen"]
    rows = ["| Change | Entry | Where | What agents are told |", "|---|---|---|---|"]
    parts = ["\n".join([*rows, *map(_row, edits)])] if edits else []
    repos = list(dict.fromkeys(change.entry.repo for change in edits))
    lists = {
        "Checks": [line for change in edits for line in _enforcement(change, before, after)],
        "Shadows": [line for change in edits for line in _shadows(change, after)],
        "Look-alikes": list(_look_alikes(edits, after)),
        "Budget": list(_costs(repos, before, after, budget)),
    }
    for title, lines in lists.items():
        parts += [f"**{title}**", "\n".join(f"- {line}" for line in lines)] if lines else []
    gains = ((c.entry, len(c.entry.seen) - len(c.old.seen)) for c in found if c.old)
    if again := [f"{_name(entry)} {gain:+}" for entry, gain in gains if gain and entry.active]:
        parts.append(f"Seen again: {', '.join(again)}.")
    return "\n\n".join(parts or ["Only the notes of sightings changed."]) + "\n"


def summary(found: list[Change]) -> str:
    """A commit's subject."""
    edits = [change for change in found if change.kind != "seen"]
    if len(edits) == 1:
        return f"Lessons: {edits[0].kind} {edits[0].entry.key}"
    kinds = [change.kind for change in found]
    return "Lessons: " + (
        ", ".join(f"{kinds.count(k)} {k}" for k in dict.fromkeys(kinds)) or "files"
    )


def _kind(old: Entry | None, new: Entry | None) -> str:
    if new is None:
        return "deleted"
    if old is None or old.active != new.active:
        return "retired" if not new.active else "restored" if old else "added"
    if old._replace(seen=()) == new._replace(seen=()):
        return "seen"
    return "reworded" if old.rule != new.rule else "changed"


def _row(change: Change) -> str:
    kind, entry, old = change
    told = f"{entry.level}: {_text(entry.rule)}"
    if kind in ("retired", "deleted"):
        told = f"No longer: {_text(entry.rule)}"
        told += f" Reason: {_text(entry.reason)}" if entry.reason else ""
    elif old:
        told += f" Was: {_text(old.rule)}" if old.rule != entry.rule else ""
        for name in (*CONTENT[1:-1], "reason"):
            if (was := getattr(old, name)) != (now := getattr(entry, name)):
                told += f" ({name}: {_text(was)} → {_text(now)})"
    elif entry.why:
        told += f" Why: {_text(entry.why)}"
    where = _text(entry.repo or "every repo") + (
        f", in {_text(entry.paths)}" if entry.paths else ""
    )
    cells = kind, markup.span(entry.key), where, told
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _enforcement(change: Change, before: Entries, after: Entries) -> Iterator[str]:
    """What the key stops in its layer, before and after. A shadow replaces the general check."""
    repo, key = change.entry.id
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
        yield f"{label}: {_name(change.entry)} now {now}; before, it {was}"
    else:
        label = "Newly enforced" if now else "Loosened, no longer enforced"
        yield f"{label}: {_name(change.entry)} {now or was}"


def _guard(entry: Entry | None) -> str:
    if not (entry and entry.check and entry.in_force):
        return ""
    scope = f" in {_text(entry.paths)}" if entry.paths and entry.check.kind == "text" else ""
    verb = "blocks" if entry.level == "constraint" else "warns"
    return f"{verb} ({markup.span(one_line(entry.check.describe()))}){scope}"


def _covers(new: Entry, old: Entry) -> bool:
    """Whether the new check surely fires wherever the old one did."""
    if not (new.check and old.check) or new.check.kind != old.check.kind:
        return False
    added = set(new.check.patterns) - set(old.check.patterns)
    excepts = new.check.kind == "path" and any(glob.startswith("!") for glob in added)
    same_reach = new.check.require == old.check.require and new.paths in ((), old.paths)
    return same_reach and not excepts and set(old.check.patterns) <= set(new.check.patterns)


def _shadows(change: Change, after: Entries) -> Iterator[str]:
    entry, general = change.entry, after.get((None, change.entry.key))
    if not (general and general.active):
        return
    if entry.repo:
        verb = "no longer shadows" if change.kind in ("retired", "deleted") else "shadows"
        yield f"{_name(entry)} {verb} the general entry: {_text(general.rule)}"
    elif repos := [e.repo for e in after.values() if e.key == entry.key and e.repo and e.active]:
        yield f"{_name(entry)} does not reach {_text(tuple(repos))}, where it is shadowed"


def _look_alikes(edits: list[Change], after: Entries) -> Iterator[str]:
    fresh = [c.entry for c in edits if c.kind in ("added", "reworded") and c.entry.active]
    layers = {
        repo: layer_of_entries(repo, (e for e in after.values() if e.repo == repo and e.active))
        for repo in {None, *(entry.repo for entry in fresh[:MAX_COMPARED])}
    }
    told = set()
    for entry in fresh[:MAX_COMPARED]:
        own = [layers[repo] for repo in {entry.repo, None}]
        for other in look_alikes(own, (e for layer in own for e in layer.entries), entry):
            if (other.id, entry.id) not in told:
                told.add((entry.id, other.id))
                yield f"{_name(entry)} looks like {_name(other)}: {_text(other.rule)}"
    if rest := fresh[MAX_COMPARED:]:
        yield f"{counted(len(rest), 'other entry')} not compared"


def _costs(repos: list[str | None], before: Entries, after: Entries, budget: int) -> Iterator[str]:
    everywhere = sorted({repo for repo, _ in after if repo}) if None in repos else []
    for repo in dict.fromkeys([*repos, *everywhere]):
        was, now = (standing_cost(_seen_from(repo, side), repo) for side in (before, after))
        if was != now and (repo in repos or now > budget):
            over = ", **over the budget**" if now > budget else ""
            layer = _text(repo or "every repo")
            yield f"{layer}: {was:,} → {now:,} of {budget:,} tokens always loaded{over}"


def _seen_from(repo: str | None, entries: Entries) -> list[Entry]:
    return list(shadow(e for r in (repo, None) for e in entries.values() if e.repo == r).values())


def _name(entry: Entry) -> str:
    return markup.span(entry.key) + (f" ({_text(entry.repo)})" if entry.repo else "")


def _text(value: str | tuple[str, ...] | None) -> str:
    """Users' text on one line, as text. A word joiner keeps an @name from calling anyone."""
    line = one_line(visible(", ".join(value) if isinstance(value, tuple) else value or "none"))
    parts = rf"{markup.SPAN}|(?<!\w)@(?=\w)"
    return re.sub(parts, lambda m: m[0] if m["code"] else "@\u2060", markup.inline(line))
