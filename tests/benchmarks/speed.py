"""Whole processes, interleaved, as ratios to a bare start of the same Python."""

import json
import shutil
from collections import defaultdict
from dataclasses import replace
from statistics import median

from tests.benchmarks import peers
from tests.benchmarks.lessons import lessons, text_checks, without_later_parts
from tests.benchmarks.process import Job, shell_event
from tests.world import BIN, World

SIZES, ROUNDS = (1000, 10_000), 21
TASK = "add a retry to the checkout payment when the database migration hits a timeout"
TARGETS = {"hook, no check concerned": 1.8, "hook, denial": 4, "hook, prompt": 4}
TARGETS |= {"hook, edit under a code check": 7, "hook, 1,000 text checks": 20}
TARGETS |= {"precheck": 5.5, "add": 15, "lint": 40}
CODE = "".join(f"def step{n}(order):\n    return order.total + {n}\n" for n in range(100))
BARE, COLD = "bare Python start", "hook, cold cache"
QUIET, DENIED = "git status && ls -la src", "cd app && tool1 push -f origin main"
OTHER = "other release"


def table(scratch, args):
    worlds = {size: _world(scratch / str(size), size, args.corpus) for size in SIZES}
    others = {}
    for size, world in worlds.items():
        seen_here = [line for line in lessons(size, args.corpus) if line["repo"] in (None, "shop")]
        others[size] = peers.jobs(world, seen_here, TASK)
    if args.against:
        worlds[OTHER] = _world(scratch / "other", SIZES[0], args.corpus, args.against)

    times, memory = defaultdict(lambda: defaultdict(list)), defaultdict(int)
    for number in range(ROUNDS + 1):
        for column, world in worlds.items():
            for name, job in _round(world, number, others.get(column, {})):
                if number:
                    times[name][column].append(job.seconds())
                elif column != OTHER:
                    memory[name] = max(memory[name], job.megabytes())

    bare = median(time for size in SIZES for time in times[BARE][size])
    head = "Process", "Target", "1,000 lessons", "10,000 lessons", "ms at 1,000", "Peak MB"
    yield (*head, f"{OTHER.capitalize()}, 1,000") if args.against else head
    for name, runs in times.items():
        small, large = (median(runs[size]) for size in SIZES)
        row = [name, TARGETS.get(name, ""), f"{small / bare:.1f}", f"{large / bare:.1f}"]
        row += [round(small * 1000), memory[name]]
        if args.against:  # its environment may start more quickly or slowly than ours
            own_bare = median(times[BARE][OTHER])
            row.append(f"{median(runs[OTHER]) / own_bare:.1f}" if runs[OTHER] else "")
        yield row


def _world(root, size, corpus, program=BIN / "pitfalls"):
    world = World.create(root, program)
    plan = list(lessons(size, corpus))
    if program != BIN / "pitfalls":  # it may not know the later kinds of check
        plan = [without_later_parts(line) for line in plan]
    for start in range(0, size, 2500):
        world.apply(*plan[start : start + 2500])
    world.apply(*({**line, "repo": "texts"} for line in text_checks(1000)), env=_texts(world))
    return world


def _texts(world):
    """A second knowledge base and a project, for the text checks alone."""
    kb = world.root / "texts-kb"
    if not kb.exists():
        world.repo("texts")
        world.pitfalls("init", kb)
    return {"PITFALLS_KB": str(kb)}


def _with_all_three(world):
    """The same lessons as the team's, in a project that has its own, for a user who has too."""
    env = {name: value for name, value in world.env.items() if name != "PITFALLS_KB"}
    env["XDG_DATA_HOME"] = str(world.root / "data")
    three = replace(world, project=world.root / "three/shop", env=env)
    if not three.project.exists():
        world.repo("three/shop")
        three.pitfalls("init", "--starter")
        three.pitfalls("install", "claude", "--kb", world.kb)
        three.add("me.terse", "Answer briefly.", "--personal")
    Job(three, [world.program, "hook", "claude"], "{}", shell_event(three, QUIET)).seconds()
    return three


def _round(world, number, others):
    def hook(event, expect, **fields):
        payload = {"hook_event_name": event, "session_id": f"s{number}", "cwd": str(world.project)}
        return Job(world, [world.program, "hook", "claude"], expect, json.dumps(payload | fields))

    def shell(line, expect):
        return hook("PreToolUse", expect, tool_name="Bash", tool_input={"command": line})

    def verb(expect, *args):
        return Job(world, [world.program, *args], expect)

    hook("SessionStart", "Constraints").seconds()
    yield BARE, Job(world, [world.program.with_name("python"), "-c", "pass"])
    yield "hook, no check concerned", shell(QUIET, "{}")
    yield "hook, denial", shell(DENIED, "Denied by")
    if world.program == BIN / "pitfalls":
        for name, line, expect in ("no check concerned", QUIET, "{}"), ("denial", DENIED, "Denied"):
            three = _with_all_three(world)
            job = Job(three, [world.program, "hook", "claude"], expect, shell_event(three, line))
            yield f"three knowledge bases, {name}", job
    yield "hook, prompt", hook("UserPromptSubmit", "For this prompt", prompt=TASK)
    if world.program == BIN / "pitfalls":
        file = {"file_path": "app.py", "content": CODE + "trace3(1)"}
        edit = hook("PreToolUse", "Denied by", tool_name="Write", tool_input=file)
        yield "hook, edit under a code check", edit
    texts = replace(world, project=world.root / "texts", env=world.env | _texts(world))
    file = {"file_path": "app.py", "content": CODE + "debug7()"}
    write = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": file}
    command = [world.program, "hook", "claude"]
    yield "hook, 1,000 text checks", Job(texts, command, "text-7", json.dumps(write))
    yield "precheck", verb("Constraints", "precheck", TASK)
    rule = f"Back the database up before migration {number}."
    yield "add", verb("Created", "add", f"db.new-{number}", rule, "--general", "--level=consider")
    if number % 4 == 0:  # the slow ones take part in every fourth round
        yield "lint", verb(" 0 errors", "lint")
        shutil.rmtree(world.kb / ".pitfalls")
        yield COLD, shell("tool1 push -f", "Denied by")
        yield from others.items()
