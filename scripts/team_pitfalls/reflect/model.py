"""Asking the user's model command for a plan."""

import json
import os
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from team_pitfalls.authoring.plan import read_plan
from team_pitfalls.authoring.writer import rehearse
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import REFLECTING
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.system import apart, end_with_its_children
from team_pitfalls.base.text import shorten
from team_pitfalls.reflect.brief import NOTHING
from team_pitfalls.reflect.candidate import Tell
from team_pitfalls.store.scope import Scope

MAX_CALLS = 3


class Model(NamedTuple):
    """A shell command that reads a brief and prints a plan, and how long it may take."""

    command: str
    seconds: float


def ask_model(scope: Scope, model: Model, brief: str, so_far: list[Json], tell: Tell) -> list[Json]:
    """The plan that a model gives for a brief. One that does not apply is sent back."""
    request = f"{brief}\nReply with the plan alone.\n"
    prompt = request
    for call in range(1, MAX_CALLS + 1):
        tell(f"Asking the model (call {call} of at most {MAX_CALLS})")
        reply = mask(_run(model, prompt))
        try:
            return _plan_in(reply, so_far, scope)
        except Refusal as refusal:
            fault = shorten(str(refusal), 1000)
            prompt = f"{request}\nYour last plan was refused: {fault}\n"
    raise Refusal("model", f"The model gave no valid plan in {MAX_CALLS} calls: {fault}")


def _plan_in(reply: str, so_far: list[Json], scope: Scope) -> list[Json]:
    lines = [line for line in map(str.strip, reply.split("\n")) if line.startswith("{")]
    if not lines and NOTHING not in reply.replace("`", " ").replace(".", " ").split():
        raise Refusal("bad-plan", "the reply has no line of JSON")
    now = datetime.now(UTC)
    earlier = read_plan("\n".join(map(json.dumps, so_far)), "plan", scope, now)
    rehearse(scope, earlier + read_plan("\n".join(lines), "reply", scope, now), now)
    return list(map(json.loads, lines))


def _run(model: Model, prompt: str) -> str:
    with subprocess.Popen(
        model.command,
        shell=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, REFLECTING: "1"},
        **apart(),  # so that all that it starts can be ended with it
    ) as process:
        try:
            reply, said = process.communicate(prompt.encode(), timeout=model.seconds)
        except subprocess.TimeoutExpired:
            late = f"The model gave no answer in {model.seconds:g} seconds; --timeout allows more."
            raise Refusal("model", late) from None
        finally:
            with suppress(OSError):
                end_with_its_children(process.pid)
    if process.returncode:
        last = shorten(mask((said or reply).decode(errors="replace")), 300)
        raise Refusal("model", f"The model's command exited {process.returncode}. {last}")
    return str(reply, "utf-8-sig", errors="replace")
