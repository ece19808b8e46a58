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
from team_pitfalls.base.names import REFLECTING_ENV
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import hold_lock
from team_pitfalls.base.text import format_count
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.upkeep.health.attention import Finding
from team_pitfalls.upkeep.reflect.bookmark import Progress, explain_not_due, make_state_name
from team_pitfalls.upkeep.reflect.brief import build_page
from team_pitfalls.upkeep.reflect.candidate import Candidate, Tell
from team_pitfalls.upkeep.reflect.findings import collect_findings
from team_pitfalls.upkeep.reflect.lesson_logs import Record
from team_pitfalls.upkeep.reflect.links import add_listed_notes
from team_pitfalls.upkeep.reflect.model import Model, ask_model
from team_pitfalls.upkeep.reflect.sources import Harvest, gather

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
def acquire_reflect_turn(
    scope: Scope, if_due: bool, asks_model: bool, last_download: float | None
) -> Iterator[str | None]:
    """Yield the reason not to run now, or None. An unattended run holds a lock meanwhile."""
    if os.environ.get(REFLECTING_ENV):
        yield "a model's call is under way"
        return
    with ExitStack() as stack:
        if if_due or asks_model:
            lock = Path(scope.state.prepare(make_state_name(scope, "lock")))
            lock.touch()
            if not stack.enter_context(hold_lock(lock, seconds=0)):
                yield "another run is under way"
                return
        yield explain_not_due(scope, time.time(), last_download) if if_due else None


def reflect(
    view: View,
    named: Sequence[Path],
    since: str,
    plan_file: Path | None,
    model: Model | None,
    lists_all: bool,
    tell: Tell,
) -> Reflection:
    """Read the sources, and build a plan or a brief. The view must have every layer.

    Only what was shown counts as read: a page of the brief, or with `lists_all` every turn.
    """
    scope = view.scope
    files = _expand_paths(named, plan_file)
    progress = Progress(scope, files)
    harvest = gather(scope, files, since, progress, tell)
    _drop_cited_threads(view, harvest, tell)
    findings = collect_findings(view, datetime.now(UTC))
    plan = list(_plan_ledger_records(view, harvest.records, tell))
    reflection = Reflection(harvest, findings, plan)
    # Ledger entries are in the plan already. Everything else needs a model to read it.
    material = [candidate for candidate in harvest.candidates if candidate.kind != "entry"]
    unshown = progress.filter_unshown(material)
    sources_are_empty = not material and not harvest.records

    if model:
        shown = _ask_page_by_page(view, reflection, unshown, model, tell)
    elif lists_all:
        shown = [candidate for candidate in unshown if candidate.kind != "document"]
    elif unshown or sources_are_empty or (material and findings):
        reflection.brief, shown = build_page(view, unshown, findings)
    else:
        shown = []
    if plan_file:
        replace_files({plan_file: reflection.plan_text})

    progress.mark_shown(shown)
    left = progress.filter_unshown(unshown)
    for transcript, conversation in harvest.conversations.items():
        if all(candidate.source != str(conversation.file) for candidate in left):
            progress.mark_read(transcript, conversation.end, conversation.is_whole)
    reflection.left = 0 if lists_all and not model else len(left)
    progress.save(time.time(), is_finished=not reflection.left and not harvest.waiting)
    if len(unshown) < len(material) and not unshown and not lists_all:
        tell("All has been shown before. To see a file again, name it: pitfalls reflect FILE")
    return reflection


def _drop_cited_threads(view: View, harvest: Harvest, tell: Tell) -> None:
    """Drop the review threads that a lesson already cites, whoever recorded it."""
    cited: set[str | None] = set()
    for lesson in view.stored:
        cited.update(sighting.thread for sighting in lesson.seen)
    kept = [item for item in harvest.candidates if not item.thread or item.thread.url not in cited]
    if dropped := len(harvest.candidates) - len(kept):
        tell(f"Left out {format_count(dropped, 'thread')} that lessons cite already.")
    harvest.candidates = kept


def _ask_page_by_page(
    view: View, reflection: Reflection, unshown: list[Candidate], model: Model, tell: Tell
) -> list[Candidate]:
    """Add the model's lines to the plan, and return the candidates that it has answered for."""
    shown: list[Candidate] = []
    if not unshown and not reflection.findings:
        return shown
    for number in range(MAX_PAGES):
        is_first_page = number == 0
        keys = list(dict.fromkeys(line["key"] for line in reflection.plan))
        findings = reflection.findings if is_first_page else []
        brief = build_page(view, unshown[len(shown) :], findings, keys)
        try:
            reflection.plan += ask_model(view.scope, model, brief.text, reflection.plan, tell)
        except Refusal as refusal:
            if is_first_page:
                raise
            tell(f"Stopped at page {number + 1}: {refusal}")
            break
        shown += brief.shown
        if len(shown) == len(unshown):
            break
    return shown


def _expand_paths(named: Sequence[Path], plan_file: Path | None) -> list[Path]:
    """Expand the named files and folders into the list of files to read."""
    files = []
    for path in named:
        if path.is_dir():
            in_folder: list[Path] = []
            for suffix in "md", "mdc", "jsonl":
                in_folder += path.rglob(f"*.{suffix}")
            files += sorted(file for file in in_folder if file.is_file() and file != plan_file)
        else:
            files.append(path)
    if plan_file and plan_file.resolve() in map(Path.resolve, files):
        raise Refusal("usage", f"{plan_file} is a source. Name another file for the plan.")
    if named and not files:
        raise Refusal("usage", f"{named[0]} has no Markdown file. Name the files themselves.")
    return list(dict.fromkeys(add_listed_notes(files)))


def _plan_ledger_records(
    view: View, records: Iterable[tuple[str, Record]], tell: Tell
) -> Iterator[Json]:
    """Yield a plan line for each record and further date. A stored key only gains sightings."""
    layers = view.scope.layers
    stored = {lesson.key: lesson for lesson in view.stored if lesson.repo in layers} | view.active
    rules = {key: lesson.rule for key, lesson in stored.items()}
    for name, (record_id, fields, dates, has_own_key) in records:
        key = fields["key"]
        if not has_own_key and key in rules and rules[key] != fields["rule"]:
            # People reuse a serial number, and that alone does not make two lessons one.
            key = f"{key[:90]}-{crc32(fields['rule'].encode()) & 0xFFFF:04x}"
            fields = fields | {"key": key}
        if key in stored and not stored[key].active and not stored[key].into:
            tell(f"{name}: {record_id} is left out, since {key} was retired.")
            continue
        sighting: Json = {"key": key}
        if view.scope.named:
            sighting["repo"] = view.scope.repo
        sighting["task"] = os.path.basename(name)

        first_line = dict(sighting)
        if key not in rules:
            rules[key] = fields["rule"]
            first_line |= fields
        elif rules[key] != fields["rule"]:
            first_line["note"] = fields["rule"]
        yield first_line | {"at": dates[0] if dates else None}
        for date in dates[1:]:
            yield sighting | {"at": date}
