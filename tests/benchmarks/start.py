"""The hook at a conversation's start, when all the lessons apply to the repo."""

import json
from statistics import median

from team_pitfalls.base.text import estimate_tokens
from tests.benchmarks.lessons import apply_plan, make_lessons
from tests.benchmarks.process import make_event, make_hook_job
from tests.world import BIN, World

ROUNDS = 31
SIZES = 20, 200, 10_000


def measure(scratch, options):
    heading = ["Lessons", "Tokens", "ms"]
    yield [*heading, "Change"] if options.against else heading
    for size in SIZES:
        ours = _set_up(scratch / f"ours-{size}", size, BIN / "pitfalls")
        jobs = [ours]
        if options.against:
            jobs.append(_set_up(scratch / f"other-{size}", size, options.against))
        rounds = [[job.measure_seconds() for job in jobs] for _ in range(ROUNDS)]

        context = json.loads(ours.run())["hookSpecificOutput"]["additionalContext"]
        milliseconds = round(1000 * median(times[0] for times in rounds))
        row = [f"{size:,}", f"{estimate_tokens(context):,}", milliseconds]
        if options.against:
            row.append(f"{median(times[0] / times[1] - 1 for times in rounds):+.0%}")
        yield row


def _set_up(root, size, program):
    """Make a world in which every second lesson is a directive, and return its start hook."""
    world = World.create(root, program)
    plan = []
    for number, line in enumerate(make_lessons(size + 60)[60:]):  # The first 60 are special.
        plan.append(line | {"repo": None, "level": "directive" if number % 2 else "consider"})
    apply_plan(world, plan)
    job = make_hook_job(world, make_event(world, "SessionStart"), "Directives")
    job.run()
    return job
