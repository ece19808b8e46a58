"""Inputs far larger than usual."""

import json
import shutil
import time

from tests.benchmarks.lessons import lessons
from tests.benchmarks.process import Job, shell_event
from tests.reflect.github_mock import comment
from tests.world import BIN, BLOCKS, World

TEXT = "--forbid-text", "(a+)+b", "--catches", "ab", "--allows", "a", *BLOCKS


def table(scratch, _):
    yield "Case", "Seconds", "Peak MB"
    for case in transcript, reviews, commits, history, files, regex:
        world = World.create(scratch / case.__name__)
        expect, *args = case(world)
        job = Job(world, [BIN / "pitfalls", *args], expect)
        peak = job.megabytes()
        yield case.__doc__, f"{job.seconds():.1f}", peak
    yield from one_cold_layer(World.create(scratch / "cold"))


def one_cold_layer(world):
    plan = [line | {"repo": "shop"} for line in lessons(10_000, None)]
    plan = list({line["key"]: line for line in plan}.values())
    for start in range(0, len(plan), 5000):
        world.apply(*plan[start : start + 5000])
    shutil.rmtree(world.kb / ".pitfalls")
    hook = [BIN / "pitfalls", "hook", "claude"]
    event = shell_event(world, "tool1 push -f")
    first = Job(world, hook, stdin=event).seconds()
    yield f"a hook, with {len(plan):,} lessons in one layer and a cold cache", f"{first:.1f}", ""
    time.sleep(30)  # for the cache to be filled, if that hook gave up
    later = Job(world, hook, "Denied by", event)
    yield "the next hook, half a minute later", f"{later.seconds():.1f}", later.megabytes()


def transcript(world):
    """`reflect` on a 200 MB transcript"""
    with (file := world.root / "long.jsonl").open("w") as stream:
        while stream.tell() < 200e6:
            output = [{"type": "tool_result", "content": "a line of output\n" * 500}]
            turns = ("user", f"no, use port {stream.tell()}"), ("assistant", "Done. " * 99)
            for role, content in (*turns, ("user", output)):
                print(json.dumps({"type": role, "message": {"content": content}}), file=stream)
    return "no, use port", "reflect", file


def reviews(world):
    """`reflect` on 10,000 review comments, in 60 MB"""
    hunk = "@@ -1 +1 @@\n" + "+    total += item.price * item.quantity  # 合计\n" * 90
    comments = [
        comment(number, f"Remark {number} 😀. " * 20, diff_hunk=hunk) for number in range(10_000)
    ]
    return "Remark", "reflect", world.write("comments.json", json.dumps(comments))


def commits(world):
    """`check --range` over 200 commits"""
    world.add("a.text", "Not that.", *TEXT)
    for number in range(201):
        for name in "xyz":
            world.write(f"{name}{number % 40}.py", f"value = {number}\n" * 100 + "ab\n")
        world.commit()
    return "blocked", "check", "--range", "HEAD~200..HEAD"


def history(world):
    """`status --history`, for 50 checks and 400 commits of three 300-line files"""
    lines = []
    for number in range(25):
        examples = {"catches": [f"call{number}(1)"], "allows": ["x"]}
        text = {"kind": "text", "patterns": [rf"call{number}\("], **examples}
        code = {"kind": "code", "patterns": [f"call{number}($$$)"], "lang": "python", **examples}
        for check in text, code:
            lines.append({"key": f"{check['kind']}.k{number}", "rule": "No.", "check": check})
    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    for number in range(401):
        if number == 200:
            world.apply(*lines)
        for name in "xyz":
            body = "".join(f"value{line} = compute({line}, {name})\n" for line in range(300))
            world.write(f"{name}{number % 40}.py", f"{body}call{number % 25}({number})\n")
        world.commit()
    return "of 200", "status", "--history"


def files(world):
    """evidence, among 50,000 files"""
    check = "--before", "git push", "--require", "true", "--catches", "git push", "--allows", "ls"
    world.add("a.push", "Check first.", *check, *BLOCKS)
    for number in range(50_000):
        world.write(f"d{number // 100}/f{number}", str(number))
    world.git("config", "gc.auto", "0")
    world.commit()
    world.write("d0/f0", "edited")
    world.pitfalls("verify", "--", "true")
    return "No check fired", "check", "--command", "git push"


def regex(world):
    """`(a+)+b` on a 1 MB line"""
    world.add("a.text", "Not that.", *TEXT)
    world.write("long.txt", "a" * 1_000_000)
    return "No check fired", "check"
