"""`reflect`: from sources to a brief, or to a plan. It never writes a lesson."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from team_pitfalls.base.files import replace_files
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.lock import holding
from team_pitfalls.base.names import REFLECTING
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.reflect import progress
from team_pitfalls.reflect.brief import BRIEF_TOKENS, brief
from team_pitfalls.reflect.candidate import Tell
from team_pitfalls.reflect.findings import Finding, findings
from team_pitfalls.reflect.ledgers import Record
from team_pitfalls.reflect.model import Model, ask_model
from team_pitfalls.reflect.sources import Harvest, gather
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.stack import layers_for
from team_pitfalls.store.view import View


@dataclass
class Reflection:
    """`brief` is what an agent must read to go on; None if the plan is all that there is."""

    harvest: Harvest
    findings: list[Finding]
    plan: list[Json]
    brief: str | None

    @property
    def plan_text(self) -> str:
        """The plan as `apply` reads it."""
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in self.plan)


@contextmanager
def taking_its_turn(scope: Scope, if_due: bool, asks_model: bool) -> Iterator[str | None]:
    """Gives the reason not to run now, if there is one. An unattended run holds a lock."""
    if os.environ.get(REFLECTING):
        yield "a model's call is under way"
        return
    with ExitStack() as held:
        if if_due or asks_model:
            lock = Path(scope.state.prepare(progress.state_name(scope, "lock")))
            lock.touch()
            if not held.enter_context(holding(lock, seconds=0)):
                yield "another run is under way"
                return
        yield progress.why_not_due(scope, time.time()) if if_due else None


def reflect(
    view: View, named: Sequence[Path], plan_file: Path | None, model: Model | None, tell: Tell
) -> Reflection:
    """Read the sources, and go as far towards a plan as can be gone. The view has every layer."""
    scope = view.scope
    harvest = gather(scope, _files_in(named, plan_file), BRIEF_TOKENS, tell)
    found = findings(view, datetime.now(UTC))
    reflection = Reflection(harvest, found, list(_ledger_plan(view, harvest.records, tell)), None)

    needs_judgement = any(candidate.kind != "entry" for candidate in harvest.candidates)
    if model and (needs_judgement or found):
        reflection.plan += ask_model(scope, model, brief(view, harvest.candidates, found), tell)
    elif not model and (needs_judgement or not harvest.records):
        reflection.brief = brief(view, harvest.candidates, found)

    if plan_file:
        replace_files({plan_file: reflection.plan_text})
    if not named:
        progress.mark_read(scope, harvest.ends, time.time())
    return reflection


def _files_in(named: Sequence[Path], plan_file: Path | None) -> list[Path]:
    files = []
    for path in named:
        files += sorted(path.glob("*.md")) if path.is_dir() else [path]
    if plan_file and plan_file.resolve() in map(Path.resolve, files):
        raise Refusal("usage", f"{plan_file} is a source. Name another file for the plan.")
    if named and not files:
        raise Refusal("usage", f"{named[0]} has no Markdown file. Name the files themselves.")
    return files


def _ledger_plan(view: View, records: Iterable[tuple[str, Record]], tell: Tell) -> Iterator[Json]:
    """A line for each lesson and each further date. A key that is on file gains only sightings."""
    layers = layers_for(view.scope.repo)
    stored = {lesson.key: lesson for lesson in view.stored if lesson.repo in layers} | view.active
    rules = {key: lesson.rule for key, lesson in stored.items()}
    for name, (id, fields, dates) in records:
        key = fields["key"]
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
