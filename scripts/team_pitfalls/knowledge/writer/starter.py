"""The general lessons that nearly any team wants."""

import json
from datetime import datetime

from team_pitfalls.base.installation import read_shipped_file
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.writer.plan import Op, read_plan

_FILE = "templates/starter.jsonl"


def plan_starter_lessons(scope: Scope, now: datetime) -> list[Op]:
    """Plan the starter lessons that are missing. Any that the team edited or retired is kept."""
    known = {lesson.key for lesson in View(scope).stored if lesson.repo is None}
    lines = [
        line
        for line in read_shipped_file(_FILE).splitlines()
        if json.loads(line)["key"] not in known
    ]
    return read_plan("\n".join(lines), _FILE, scope, now)
