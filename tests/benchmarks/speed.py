"""Whole processes, interleaved, as ratios to a bare start of the same Python."""

import json
import shutil
import sys
from collections import defaultdict
from statistics import median

from tests.benchmarks import peers
from tests.benchmarks.lessons import lessons
from tests.benchmarks.process import Job
from tests.world import BIN, World

SIZES, ROUNDS = (1000, 10_000), 21
TASK = "add a retry to the checkout payment when the database migration hits a timeout"
TARGETS = {"hook, no check concerned": 2.5, "hook, denial": 6, "hook, prompt": 6}
TARGETS |= {"precheck": 8, "add": 25, "lint": 90}
BARE, COLD = "bare Python start", "hook, cold cache"


def table(scratch, corpus):
    worlds, others = {}, {}
    for size in SIZES:
        world = worlds[size] = World.create(scratch / str(size))
        plan = list(lessons(size, corpus))
        for start in range(0, size, 2500):
            world.apply(*plan[start : start + 2500])
        seen_here = [line for line in plan if line["repo"] in (None, "shop")]
        others[size] = peers.jobs(world, seen_here, TASK)
    times, memory = defaultdict(lambda: defaultdict(list)), defaultdict(int)
    for number in range(ROUNDS + 1):
        for size, world in worlds.items():
            for name, job in _round(world, number, others[size]):
                if number:
                    times[name][size].append(job.seconds())
                else:
                    memory[name] = max(memory[name], job.megabytes())
    bare = median(time for size in SIZES for time in times[BARE][size])
    yield "Process", "Target", "1,000 entries", "10,000 entries", "ms at 1,000", "Peak MB"
    for name, runs in times.items():
        small, large = (median(runs[size]) for size in SIZES)
        ratios = (f"{seconds / bare:.1f}" for seconds in (small, large))
        yield name, TARGETS.get(name, ""), *ratios, round(small * 1000), memory[name]


def _round(world, number, others):
    def hook(event, expect, **fields):
        payload = {"hook_event_name": event, "session_id": f"s{number}", "cwd": str(world.project)}
        return Job(
            world, [BIN / "pitfalls", "hook", "claude"], expect, json.dumps(payload | fields)
        )

    def shell(line, expect):
        return hook("PreToolUse", expect, tool_name="Bash", tool_input={"command": line})

    def verb(expect, *args):
        return Job(world, [BIN / "pitfalls", *args], expect)

    hook("SessionStart", "Constraints").seconds()
    yield BARE, Job(world, [sys.executable, "-c", "pass"])
    yield "hook, no check concerned", shell("git status && ls -la src", "{}")
    yield "hook, denial", shell("cd app && tool1 push -f origin main", "Denied by")
    yield "hook, prompt", hook("UserPromptSubmit", "For this prompt", prompt=TASK)
    yield "precheck", verb("Constraints", "precheck", TASK)
    rule = f"Back the database up before migration {number}."
    yield "add", verb("Created", "add", f"db.new-{number}", rule, "--general", "--level=consider")
    if number % 4 == 0:  # the slow ones take part in every fourth round
        yield "lint", verb(" 0 errors", "lint")
        shutil.rmtree(world.kb / ".pitfalls")
        yield COLD, shell("tool1 push -f", "Denied by")
        yield from others.items()
