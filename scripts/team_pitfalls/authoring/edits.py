"""What each write does to the entries. Nothing here touches a file."""

import shlex
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from team_pitfalls.authoring.plan import Op, refuse_bad_globs
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.judge import check_problems
from team_pitfalls.formats.render import render_entry
from team_pitfalls.lessons.lesson import (
    LEVELS,
    Check,
    Entry,
    Id,
    Json,
    Sighting,
    default_level,
    in_order,
    layer_name,
)


class Outcome(NamedTuple):
    """`result` is created, seen, updated, restored, retired, merged, deleted or unchanged."""

    result: str
    entry: Entry


class Draft:
    """Entries as they will be after some writes.

    `stored` finds one on file; `hint` ends the message for a write whose entry is not there.
    """

    def __init__(
        self, stored: Callable[[Id], Entry | None], hint: Callable[[Op], str], now: str
    ) -> None:
        self._stored, self._hint, self._now = stored, hint, now
        self.changed: dict[Id, Entry | None] = {}
        self._given: Counter[tuple[Id, Sighting]] = Counter()

    def apply(self, op: Op) -> Outcome:
        """Make one write, or refuse it."""
        return {"add": self._add, "update": self._update, "retire": self._retire}[op.verb](op)

    def _get(self, repo: str | None, key: str) -> Entry | None:
        return self.changed[repo, key] if (repo, key) in self.changed else self._stored((repo, key))

    def _put(self, result: str, entry: Entry) -> Outcome:
        if entry == self._get(*entry.id):
            return Outcome("unchanged", entry)
        self.changed[entry.id] = entry
        return Outcome(result, entry)

    def _add(self, op: Op) -> Outcome:
        values = {name: value for name, value in op.values.items() if value}
        entry, general = self._get(op.repo, op.key), self._get(None, op.key)
        if op.named and "rule" in values:
            general = None  # words for a named repo make a shadow
        if general and (not entry or (general.active and not entry.active and not entry.into)):
            entry = general
        if entry is None and "rule" not in values:
            said = f"There is no entry {op.key}, and a new one needs its RULE"
            raise Refusal("unknown-key", said + self._hint(op))
        if entry is None:
            return self._put("created", self._sighted(_created(op, values), op))
        entry = self._successor(entry)
        if entry.key != op.key:
            return self._put("seen", self._sighted(entry, op))
        if differing := [name for name in values if _differs(entry, name, values[name])]:
            raise _different_words(entry, differing, op)
        empty = {name: value for name, value in values.items() if not getattr(entry, name)}
        return self._put("seen", self._sighted(_with(entry, empty), op))

    def _update(self, op: Op) -> Outcome:
        entry = self._existing(op)
        if not op.values and not op.restore:
            raise Refusal("usage", "Nothing to change. Name a field, as in: --rule 'new words'")
        if not entry.active and not op.restore:
            raise _retired(entry)
        new = _with(entry, op.values)._replace(status="active", reason=None, into=None)
        if LEVELS.index(new.level) > LEVELS.index(entry.level):
            new = new._replace(promoted=self._now)
        return self._put("updated" if entry.active else "restored", new)

    def _retire(self, op: Op) -> Outcome:
        entry = self._existing(op)
        if op.delete and op.into:
            raise Refusal("usage", "--delete erases and --into merges. Give one of them.")
        if op.delete:
            self.changed[entry.id] = None
            return Outcome("deleted", entry)
        if not op.into:
            if not op.reason:
                raise Refusal("usage", "Say why it no longer holds, with --reason.")
            return self._put("retired", entry._replace(status="retired", reason=op.reason))
        target = self._merge_target(entry, op.into)
        if not target or not target.active:
            said = f"{op.key} cannot be merged into {op.into}, which must be another active entry"
            raise Refusal("unknown-key", f"{said} of the same layer or the general one.")
        self._put("seen", target._replace(seen=in_order(target.seen + entry.seen)))
        reason = op.reason or f"Merged into {op.into}."
        return self._put(
            "merged", entry._replace(status="retired", reason=reason, into=op.into, seen=())
        )

    def _existing(self, op: Op) -> Entry:
        entry, general = self._get(op.repo, op.key), self._get(None, op.key)
        if entry:
            return entry
        if general:
            said = f"{op.key} is a general entry, shared by every repo. To {op.verb} it, add "
            said += f"--general. To differ in this repo alone: {_shadow_command(op)}"
            raise Refusal("general-entry", said)
        said = f"There is no entry {op.key} in {layer_name(op.repo)}"
        raise Refusal("unknown-key", said + self._hint(op))

    def _merge_target(self, entry: Entry, key: str) -> Entry | None:
        found = (self._get(repo, key) for repo in (entry.repo, None) if (repo, key) != entry.id)
        return min(filter(None, found), key=lambda e: not e.active, default=None)

    def _successor(self, entry: Entry) -> Entry:
        """The active entry at which a sighting counts."""
        passed = set()
        while not entry.active:
            passed.add(entry.id)
            target = self._merge_target(entry, entry.into) if entry.into else None
            if not target or target.id in passed:
                raise _retired(entry)
            entry = target
        return entry

    def _sighted(self, entry: Entry, op: Op) -> Entry:
        if op.sighting is None:
            return entry
        self._given[entry.id, op.sighting] += 1
        if op.dated and entry.seen.count(op.sighting) >= self._given[entry.id, op.sighting]:
            return entry  # this plan has been applied before
        return entry._replace(seen=in_order([*entry.seen, op.sighting]))


def _created(op: Op, values: Json) -> Entry:
    implied = "term" if "terms" in values else "error" if "symptom" in values else "rule"
    type = values.get("type", implied)
    return _with(Entry(op.key, op.repo, "", type, default_level(type)), values)


def _with(entry: Entry, values: Json) -> Entry:
    """An entry with new values, once they have been found sound."""
    if values.get("rule", entry.rule) is None:
        raise Refusal("schema", "The rule is empty. To drop an entry, retire it.")
    defaults = Entry._field_defaults | {"level": default_level(values.get("type") or entry.type)}
    values = {name: value or defaults[name] for name, value in values.items()}
    if parts := values.get("check"):
        kept = entry.check and parts.get("kind", entry.check.kind) == entry.check.kind
        if not kept and "kind" not in parts:
            raise Refusal("bad-check", "Examples need a check, such as --forbid-command PATTERN.")
        values["check"] = entry.check._replace(**parts) if entry.check and kept else Check(**parts)
    refuse_bad_globs(values.get("paths", ()))
    new = entry._replace(**values)
    for problem in check_problems(new) if "check" in values else ():
        raise Refusal("bad-check", f"{entry.key}: {problem}")
    return new


def _differs(entry: Entry, name: str, value: Any) -> bool:
    stored = getattr(entry, name)
    if stored and name == "check":
        return any(_differs(stored, part, value[part]) for part in value)
    return bool(stored) and (
        not set(value) <= set(stored) if type(value) is tuple else value != stored
    )


def _layer_flag(entry: Entry) -> str:
    return f"--repo {shlex.quote(entry.repo)}" if entry.repo else "--general"


def _shadow_command(op: Op) -> str:
    return f"pitfalls add {op.key} 'the exception' --repo {shlex.quote(op.repo or '')}"


def _different_words(entry: Entry, names: list[str], op: Op) -> Refusal:
    target = f"{entry.key} {_layer_flag(entry)}"
    flags = " ".join(f"--{name.removesuffix('s')} …" for name in names if name != "check")
    lines = [
        f"{entry.key} is already in {layer_name(entry.repo)}, and differs in: {', '.join(names)}.",
        f"\n{render_entry(entry._replace(seen=()))}\n",
        f"If it is the same lesson, seen again:  pitfalls add {target} --note 'your words'",
        f"If the lesson has changed:             pitfalls update {target} {flags or '…'}",
    ]
    if op.repo and not entry.repo:
        lines.append(f"If this repo is an exception:          {_shadow_command(op)}")
    return Refusal("differs", "\n".join(lines))


def _retired(entry: Entry) -> Refusal:
    way_out = f"If it holds again: pitfalls update {entry.key} {_layer_flag(entry)} --restore"
    return Refusal("retired", f"{entry.key} was retired: {entry.reason}\n{way_out}")
