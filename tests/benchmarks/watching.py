"""What it costs to see what a shell call changes, as ratios to a bare start of Python."""

import json
from collections import defaultdict
from statistics import median

from tests.benchmarks.process import Job
from tests.world import BIN, BLOCKS, NPM, World

ROUNDS = 21
PRINTS = "--forbid-code", "print($$$)", "--lang", "python", "--catches=print()", "--allows=a"
BARE = "bare Python start"


def table(scratch, _):
    worlds = {
        "no check on files": _world(scratch / "none", 5000, NPM),
        "5,000 files": _world(scratch / "small", 5000, PRINTS),
        "50,000 files": _world(scratch / "large", 50_000, PRINTS),
    }
    times = defaultdict(lambda: defaultdict(list))
    for number in range(ROUNDS):
        for column, world in worlds.items():
            for name, job in _round(world, number, column != "no check on files"):
                times[name][column].append(job.seconds())

    world = worlds["5,000 files"]
    memory = {name: job.megabytes() for name, job in _round(world, ROUNDS, True)}
    for number in range(100):
        world.write(f"data/{number}.csv", b"12345,abcde,67.89\n" * 278_000)
    with_data = {name: job.megabytes() for name, job in _round(world, ROUNDS + 1, True)}

    bare = median(time for runs in times[BARE].values() for time in runs)
    yield "Hook", *worlds, "ms at 50,000", "Peak MB", "With 500 MB of data"
    for name, runs in times.items():
        ratios = [f"{median(runs[column]) / bare:.1f}" for column in worlds]
        milliseconds = round(median(runs["50,000 files"]) * 1000)
        yield name, *ratios, milliseconds, memory[name], with_data[name]


def _world(root, files, check):
    world = World.create(root)
    world.add("a.rule", "Not that.", *check, *BLOCKS)
    for number in range(files):
        world.write(f"src/d{number // 100}/f{number}.py", f"value = {number}\n")
    world.git("config", "gc.auto", "0")
    world.commit()
    for number in range(5):
        world.write(f"src/d0/f{number}.py", "edited = 1\n")
    return world


def _round(world, number, has_a_check_on_files):
    def hook(event, expect="{}", line=None):
        payload = {"hook_event_name": event, "session_id": f"s{number}", "prompt": "Go on"}
        payload |= {"tool_name": "Bash", "tool_input": {"command": line}}
        return Job(world, [BIN / "pitfalls", "hook", "claude"], expect, json.dumps(payload))

    hook("UserPromptSubmit", "").seconds()
    yield BARE, Job(world, [BIN / "python", "-c", "pass"])
    yield "before a line that only reads", hook("PreToolUse", line="git status && ls src")
    yield "before `make`", hook("PreToolUse", line="make")
    yield "after it, with nothing changed", hook("PostToolUse", line="make")
    yield "the stop after that", hook("Stop")
    yield "before a commit, with nothing staged", hook("PreToolUse", line="git commit -m Work")

    hook("PreToolUse", line="make").seconds()
    world.write("src/d0/f0.py", f"print({number})\n")
    told, denied = ("goes against", "Denied") if has_a_check_on_files else ("Lessons:", "{}")
    yield "after it, with a breach", hook("PostToolUse", told, line="make")
    yield "before the commit of that", hook("PreToolUse", denied, line="git commit -am Work")
