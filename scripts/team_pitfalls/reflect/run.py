"""`reflect`: from sources to a brief, or to a plan. It never writes a lesson."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zlib import crc32

from team_pitfalls.base.files import replace_files
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.lock import holding
from team_pitfalls.base.names import REFLECTING
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import counted
from team_pitfalls.reflect.attention import Finding
from team_pitfalls.reflect.brief import page
from team_pitfalls.reflect.candidate import Candidate, Tell
from team_pitfalls.reflect.findings import findings
from team_pitfalls.reflect.ledgers import Record
from team_pitfalls.reflect.links import with_listed_notes
from team_pitfalls.reflect.model import Model, ask_model
from team_pitfalls.reflect.progress import Progress, state_name, why_not_due
from team_pitfalls.reflect.sources import Harvest, gather
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View

MAX_PAGES = 20  # that one run sends to a model


@dataclass
class Reflection:
    """`brief` is what an agent must read to go on; None if the plan is all that there is."""

    harvest: Harvest
    findings: list[Finding]
    plan: list[Json]
    brief: str | None = None
    left: int = 0  # candidates that wait for the next run

    @property
    def plan_text(self) -> str:
        """The plan as `apply` reads it."""
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in self.plan)


@contextmanager
def taking_its_turn(
    scope: Scope, if_due: bool, asks_model: bool, last_download: float | None
) -> Iterator[str | None]:
    """Gives the reason not to run now, if there is one. An unattended run holds a lock."""
    if os.environ.get(REFLECTING):
        yield "a model's call is under way"
        return
    with ExitStack() as held:
        if if_due or asks_model:
            lock = Path(scope.state.prepare(state_name(scope, "lock")))
            lock.touch()
            if not held.enter_context(holding(lock, seconds=0)):
                yield "another run is under way"
                return
        yield why_not_due(scope, time.time(), last_download) if if_due else None


def reflect(
    view: View,
    named: Sequence[Path],
    since: str,
    plan_file: Path | None,
    model: Model | None,
    lists_all: bool,
    tell: Tell,
) -> Reflection:
    """Read the sources, and go as far towards a plan as can be gone. The view has every layer.

    Only what was shown counts as read: a page of the brief, or with `lists_all` every turn.
    """
    scope = view.scope
    files = _files_in(named, plan_file)
    progress = Progress(scope, files)
    harvest = gather(scope, files, since, progress, tell)
    _drop_cited_threads(view, harvest, tell)
    found = findings(view, datetime.now(UTC))
    reflection = Reflection(harvest, found, list(_ledger_plan(view, harvest.records, tell)))
    for_a_model = [candidate for candidate in harvest.candidates if candidate.kind != "entry"]
    fresh = progress.unshown(for_a_model)

    if model:
        shown = _ask_page_by_page(view, reflection, fresh, model, tell)
    elif lists_all:
        shown = [candidate for candidate in fresh if candidate.kind != "document"]
    elif fresh or (not for_a_model and not harvest.records) or (for_a_model and found):
        reflection.brief, shown = page(view, fresh, found)
    else:
        shown = []
    if plan_file:
        replace_files({plan_file: reflection.plan_text})

    progress.mark_shown(shown)
    left = progress.unshown(fresh)
    for transcript, conversation in harvest.conversations.items():
        if all(candidate.source != str(conversation.file) for candidate in left):
            progress.mark_read(transcript, conversation.end, conversation.is_whole)
    reflection.left = 0 if lists_all and not model else len(left)
    progress.save(time.time(), is_finished=not reflection.left and not harvest.waiting)
    if len(fresh) < len(for_a_model) and not fresh and not lists_all:
        tell("All has been shown before. To see a file again, name it: pitfalls reflect FILE")
    return reflection


def _drop_cited_threads(view: View, harvest: Harvest, tell: Tell) -> None:
    """A thread that is a sighting already has nothing more to teach, whoever recorded it."""
    cited = {sighting.thread for lesson in view.stored for sighting in lesson.seen}
    new = [item for item in harvest.candidates if not item.thread or item.thread.url not in cited]
    if dropped := len(harvest.candidates) - len(new):
        tell(f"Left out {counted(dropped, 'thread')} that lessons cite already.")
    harvest.candidates = new


def _ask_page_by_page(
    view: View, reflection: Reflection, fresh: list[Candidate], model: Model, tell: Tell
) -> list[Candidate]:
    """Add the model's lines to the plan. Gives the candidates that it has answered for."""
    shown: list[Candidate] = []
    for number in range(MAX_PAGES if fresh or reflection.findings else 0):
        keys = list(dict.fromkeys(line["key"] for line in reflection.plan))
        brief = page(view, fresh[len(shown) :], () if number else reflection.findings, keys)
        try:
            reflection.plan += ask_model(view.scope, model, brief.text, reflection.plan, tell)
        except Refusal as refusal:
            if not number:
                raise
            tell(f"Stopped at page {number + 1}: {refusal}")
            break
        shown += brief.shown
        if len(shown) == len(fresh):
            break
    return shown


def _files_in(named: Sequence[Path], plan_file: Path | None) -> list[Path]:
    files = []
    for path in named:
        if path.is_dir():
            found = (
                file for ending in ("md", "mdc", "jsonl") for file in path.rglob(f"*.{ending}")
            )
            files += sorted(file for file in found if file.is_file() and file != plan_file)
        else:
            files.append(path)
    if plan_file and plan_file.resolve() in map(Path.resolve, files):
        raise Refusal("usage", f"{plan_file} is a source. Name another file for the plan.")
    if named and not files:
        raise Refusal("usage", f"{named[0]} has no Markdown file. Name the files themselves.")
    return list(dict.fromkeys(with_listed_notes(files)))


def _ledger_plan(view: View, records: Iterable[tuple[str, Record]], tell: Tell) -> Iterator[Json]:
    """A line for each lesson and each further date. A key that is on file gains only sightings."""
    layers = view.scope.layers
    stored = {lesson.key: lesson for lesson in view.stored if lesson.repo in layers} | view.active
    rules = {key: lesson.rule for key, lesson in stored.items()}
    for name, (id, fields, dates, has_own_key) in records:
        key = fields["key"]
        if not has_own_key and key in rules and rules[key] != fields["rule"]:
            # People reuse a serial number, and that alone does not make two lessons one.
            key = f"{key[:90]}-{crc32(fields['rule'].encode()) & 0xFFFF:04x}"
            fields = fields | {"key": key}
        if key in stored and not stored[key].active and not stored[key].into:
            tell(f"{name}: {id} is left out, since {key} was retired.")
            continue
        sighting: Json = {"key": key}
        if view.scope.named:
            sighting["repo"] = view.scope.repo
        sighting["task"] = os.path.basename(name)

        first = dict(sighting)
        if key not in rules:
            rules[key] = fields["rule"]
            first |= fields
        elif rules[key] != fields["rule"]:
            first["note"] = fields["rule"]
        yield first | {"at": dates[0] if dates else None}
        for date in dates[1:]:
            yield sighting | {"at": date}
