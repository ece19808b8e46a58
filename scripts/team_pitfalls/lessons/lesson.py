"""A lesson and its fields. Each field is declared here, and its spellings follow."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

Json = dict[str, Any]
LessonId = tuple[str | None, str]  # a lesson's repo and key

TYPES = ("rule", "fact", "term", "error", "request")
LEVELS = ("consider", "directive", "constraint")  # weakest first
STATUSES = ("active", "retired")


class Field(NamedTuple):
    """A field's name in JSON, its label in Markdown, and how its value is written there."""

    name: str
    label: str
    code: bool = False
    many: bool = False
    choices: tuple[str, ...] = ()


FIELDS = (
    Field("type", "Type", choices=TYPES),
    Field("level", "Level", choices=LEVELS),
    Field("status", "Status", choices=STATUSES),
    Field("reason", "Reason"),
    Field("into", "Into", code=True),
    Field("why", "Why"),
    Field("wrong", "Wrong"),
    Field("terms", "Terms", code=True, many=True),
    Field("symptom", "Symptom", code=True),
    Field("tags", "Tags", code=True, many=True),
    Field("paths", "Paths", code=True, many=True),
    Field("promoted", "Promoted"),
)
# What `add` and `update` set. The other fields record what happened to the lesson.
CONTENT = ("rule", "type", "level", "why", "wrong", "terms", "symptom", "tags", "paths", "check")

# Each kind of check is a module in checks/. Its label in Markdown is also its flag.
CHECK_LABELS = {
    "command": "Forbid command",
    "path": "Forbid path",
    "text": "Forbid text",
    "message": "Require message",
    "evidence": "Before",
}


class Check(NamedTuple):
    """What stops the mistake, with the examples that prove it can."""

    kind: str
    patterns: tuple[str, ...] = ()
    catches: tuple[str, ...] = ()
    allows: tuple[str, ...] = ()
    require: str | None = None

    def describe(self) -> str:
        """The check in one line."""
        text = f"{CHECK_LABELS[self.kind].lower()}: {'; '.join(self.patterns)}"
        return f"{text}, require: {self.require}" if self.require else text


class Sighting(NamedTuple):
    """One time that a lesson came up."""

    at: str
    task: str | None = None
    note: str | None = None


class Lesson(NamedTuple):
    """One lesson. `repo` is None in the general layer."""

    key: str
    repo: str | None
    rule: str
    type: str = "rule"
    level: str = "directive"
    why: str | None = None
    wrong: str | None = None
    terms: tuple[str, ...] = ()
    symptom: str | None = None
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    check: Check | None = None
    status: str = "active"
    reason: str | None = None
    into: str | None = None
    promoted: str | None = None
    seen: tuple[Sighting, ...] = ()
    unknown: tuple[str, ...] = ()  # fields that this release does not know, as they were written

    @property
    def id(self) -> LessonId:
        """What tells it from every other lesson."""
        return self.repo, self.key

    @property
    def active(self) -> bool:
        """Whether it has not been retired."""
        return self.status == "active"

    @property
    def in_force(self) -> bool:
        """Whether it can be loaded, and its check can fire."""
        return self.status == "active" and self.type != "request"

    @property
    def always_loaded(self) -> bool:
        """Whether it is loaded before every task."""
        return self.level != "consider" and not self.paths and self.in_force

    def to_json(self) -> Json:
        """The lesson as `show --json` prints it."""
        data = _plain(self)
        del data["unknown"]
        if self.check and self.check.require is None:
            del data["check"]["require"]
        return {**data, "count": len(self.seen)}


def default_level(type: str) -> str:
    """A rule is always loaded; anything else, when it is relevant."""
    return "directive" if type == "rule" else "consider"


def layer_name(repo: str | None) -> str:
    """A layer, as messages name it."""
    return f"repo {repo}" if repo else "the general layer"


def from_row(row: list[Any]) -> Lesson:
    """A lesson back from `json.dumps(lesson)`, which writes tuples as lists."""
    values = [tuple(value) if type(value) is list else value for value in row]
    if check := values[_CHECK]:
        values[_CHECK] = Check._make([check[0], *map(tuple, check[1:4]), check[4]])
    values[_SEEN] = tuple(map(Sighting._make, values[_SEEN]))
    return Lesson._make(values)


def in_order(seen: Iterable[Sighting]) -> tuple[Sighting, ...]:
    """Sightings, oldest first."""
    return tuple(sorted(seen, key=lambda s: (s.at.rstrip("Z"), s.task or "", s.note or "")))


def format_time(moment: datetime) -> str:
    """UTC. Milliseconds tell apart two sightings that a merge would otherwise take for one."""
    text = moment.astimezone(UTC).isoformat(timespec="milliseconds")
    return text.removesuffix("+00:00").removesuffix(".000") + "Z"


def parse_time(text: str) -> datetime:
    """An ISO 8601 date or time, in UTC unless it says otherwise. Raises ValueError."""
    try:
        moment = datetime.fromisoformat(text.upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a time; write it as 2026-12-01T09:30:12Z") from None


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


_CHECK, _SEEN = map(Lesson._fields.index, ("check", "seen"))
