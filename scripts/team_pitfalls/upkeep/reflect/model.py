"""Asking the user's model command for a plan."""

import json
import os
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import REFLECTING_ENV
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.system import get_detached_process_options, kill_process_tree
from team_pitfalls.base.text import shorten
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.writer.plan import read_plan
from team_pitfalls.knowledge.writer.writer import rehearse
from team_pitfalls.upkeep.reflect.brief import NOTHING
from team_pitfalls.upkeep.reflect.candidate import Tell

MAX_CALLS = 3


class Model(NamedTuple):
    """A shell command that reads a brief and prints a plan, and how long it may take."""

    command: str
    seconds: float


def ask_model(
    scope: Scope, model: Model, brief: str, plan_so_far: list[Json], tell: Tell
) -> list[Json]:
    """Ask a model for a plan. If the plan would be refused, ask again with the reason."""
    request = f"{brief}\nReply with the plan alone.\n"
    prompt = request
    for call in range(1, MAX_CALLS + 1):
        tell(f"Asking the model (call {call} of at most {MAX_CALLS})")
        reply = mask(_run_model(model, prompt))
        try:
            return _parse_plan(reply, plan_so_far, scope)
        except Refusal as refusal:
            last_error = shorten(str(refusal), 1000)
            prompt = f"{request}\nYour last plan was refused: {last_error}\n"
    raise Refusal("model", f"The model gave no valid plan in {MAX_CALLS} calls: {last_error}")


def _parse_plan(reply: str, plan_so_far: list[Json], scope: Scope) -> list[Json]:
    """Parse a reply's JSON lines, and refuse them unless they apply after the plan so far."""
    lines = [line for line in map(str.strip, reply.split("\n")) if line.startswith("{")]
    words = reply.replace("`", " ").replace(".", " ").split()
    if not lines and NOTHING not in words:
        raise Refusal("bad-plan", "the reply has no line of JSON")
    now = datetime.now(UTC)
    earlier = read_plan("\n".join(map(json.dumps, plan_so_far)), "plan", scope, now)
    rehearse(scope, earlier + read_plan("\n".join(lines), "reply", scope, now), now)
    return list(map(json.loads, lines))


def _run_model(model: Model, prompt: str) -> str:
    with subprocess.Popen(
        model.command,
        shell=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, REFLECTING_ENV: "1"},
        **get_detached_process_options(),  # so that all that it starts can be ended with it
    ) as process:
        try:
            reply, stderr = process.communicate(prompt.encode(), timeout=model.seconds)
        except subprocess.TimeoutExpired:
            message = (
                f"The model gave no answer in {model.seconds:g} seconds; --timeout allows more."
            )
            raise Refusal("model", message) from None
        finally:
            with suppress(OSError):
                kill_process_tree(process.pid)
    if process.returncode:
        output = shorten(mask((stderr or reply).decode(errors="replace")), 300)
        raise Refusal("model", f"The model's command exited {process.returncode}. {output}")
    return str(reply, "utf-8-sig", errors="replace")
