"""Inputs far larger than usual. Each case sets a world up, and returns the job to measure."""

import json
import shutil
import time

from tests.benchmarks.lessons import apply_plan, make_lessons
from tests.benchmarks.process import Job, make_hook_job, make_shell_event
from tests.upkeep.reflect.github_mock import comment
from tests.world import BIN, BLOCKS, World

# An engine that backtracks takes exponential time on this regex.
HARD_REGEX = "--forbid-text", "(a+)+b", "--catches", "ab", "--allows", "a", *BLOCKS


def measure(scratch, options):
    cases = {
        "`reflect` on a 200 MB transcript": _set_up_long_transcript,
        "`reflect` on 10,000 review comments, in 60 MB": _set_up_many_reviews,
        "`check --range` over 200 commits": _set_up_many_commits,
        "`status --history`, 50 checks, 400 commits of three 300-line files": _set_up_history,
        "evidence, among 50,000 files": _set_up_many_files,
        "`(a+)+b` on a 1 MB line": _set_up_long_line,
    }
    yield "Case", "Seconds", "Peak MB"
    for name, set_up in cases.items():
        job = set_up(World.create(scratch / set_up.__name__))
        megabytes = job.measure_megabytes()
        yield name, f"{job.measure_seconds():.1f}", megabytes
    yield from _measure_one_cold_layer(World.create(scratch / "cold").cold)


def _measure_one_cold_layer(world):
    apply_plan(world, [line | {"repo": "shop"} for line in make_lessons(10_000)])
    shutil.rmtree(world.kb / ".pitfalls")
    event = make_shell_event(world, "tool1 push -f")
    seconds = make_hook_job(world, event).measure_seconds()
    yield "a hook, with 10,000 lessons in one layer and a cold cache", f"{seconds:.1f}", ""

    time.sleep(30)  # If that hook gave up, the cache is filled in the background meanwhile.
    job = make_hook_job(world, event, "Denied by")
    seconds = job.measure_seconds()
    yield "the next hook, half a minute later", f"{seconds:.1f}", job.measure_megabytes()


def _make_job(world, *args, expected):
    return Job(world, [BIN / "pitfalls", *args], expected)


def _set_up_long_transcript(world):
    transcript = world.root / "long.jsonl"
    tool_output = [{"type": "tool_result", "content": "a line of output\n" * 500}]
    with transcript.open("w") as stream:
        while stream.tell() < 200e6:
            messages = [
                ("user", f"no, use port {stream.tell()}"),
                ("assistant", "Done. " * 99),
                ("user", tool_output),
            ]
            for role, content in messages:
                print(json.dumps({"type": role, "message": {"content": content}}), file=stream)
    return _make_job(world, "reflect", transcript, expected="no, use port")


def _set_up_many_reviews(world):
    hunk = "@@ -1 +1 @@\n" + "+    total += item.price * item.quantity  # 合计\n" * 90
    comments = []
    for number in range(10_000):
        comments.append(comment(number, f"Remark {number} 😀. " * 20, diff_hunk=hunk))
    file = world.write("comments.json", json.dumps(comments))
    return _make_job(world, "reflect", file, expected="Remark")


def _set_up_many_commits(world):
    world.add("a.text", "Not that.", *HARD_REGEX)
    for number in range(201):
        for name in "xyz":
            world.write(f"{name}{number % 40}.py", f"value = {number}\n" * 100 + "ab\n")
        world.commit()
    return _make_job(world, "check", "--range", "HEAD~200..HEAD", expected="blocked")


def _set_up_history(world):
    plan = []
    for number in range(25):
        examples = {"catches": [f"call{number}(1)"], "allows": ["x"]}
        text_check = {"kind": "text", "patterns": [rf"call{number}\("]}
        code_check = {"kind": "code", "patterns": [f"call{number}($$$)"], "lang": "python"}
        plan.append({"key": f"text.k{number}", "rule": "No.", "check": text_check | examples})
        plan.append({"key": f"code.k{number}", "rule": "No.", "check": code_check | examples})

    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    for number in range(401):
        if number == 200:
            world.apply(*plan)
        for name in "xyz":
            body = "".join(f"value{line} = compute({line}, {name})\n" for line in range(300))
            world.write(f"{name}{number % 40}.py", f"{body}call{number % 25}({number})\n")
        world.commit()
    return _make_job(world, "status", "--history", expected="of 200")


def _set_up_many_files(world):
    check = "--before", "git push", "--require", "true", "--catches", "git push", "--allows", "ls"
    world.add("a.push", "Check first.", *check, *BLOCKS)
    for number in range(50_000):
        world.write(f"d{number // 100}/f{number}", str(number))
    world.commit()
    world.write("d0/f0", "edited")
    world.pitfalls("verify", "--", "true")
    return _make_job(world, "check", "--command", "git push", expected="No check fired")


def _set_up_long_line(world):
    world.add("a.text", "Not that.", *HARD_REGEX)
    world.write("long.txt", "a" * 1_000_000)
    return _make_job(world, "check", expected="No check fired")
