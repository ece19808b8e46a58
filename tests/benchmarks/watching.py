"""What it costs to see what a shell call changes."""

from collections import defaultdict
from statistics import median

from tests.benchmarks.process import (
    BARE_START,
    format_time,
    make_bare_start,
    make_event,
    make_hook_job,
    make_shell_event,
)
from tests.world import BLOCKS, NPM, World

ROUNDS = 21
NO_PRINT = "--forbid-code", "print($$$)", "--lang", "python", "--catches=print()", "--allows=a"
NO_FILE_CHECK = "No check on files"


def measure(scratch, options):
    worlds = {
        NO_FILE_CHECK: _create_world(scratch / "none", 5000, NPM),
        "5,000 files": _create_world(scratch / "small", 5000, NO_PRINT),
        "50,000 files": _create_world(scratch / "large", 50_000, NO_PRINT),
    }
    seconds = defaultdict(list)
    for number in range(ROUNDS):
        for column, world in worlds.items():
            for name, job in _iter_jobs(world, number, has_file_check=column != NO_FILE_CHECK):
                seconds[name, column].append(job.measure_seconds())

    world = worlds["5,000 files"]
    megabytes = _measure_memory(world, ROUNDS)
    for number in range(100):
        world.write(f"data/{number}.csv", b"12345,abcde,67.89\n" * 278_000)
    megabytes_beside_data = _measure_memory(world, ROUNDS + 1)

    yield "Hook", *worlds, "Peak MB", "With 500 MB of data"
    for name in megabytes:
        times = []
        for column in worlds:
            bare_seconds = median(seconds[BARE_START, column])
            times.append(format_time(median(seconds[name, column]), bare_seconds))
        yield name, *times, megabytes[name], megabytes_beside_data[name]


def _create_world(root, file_count, check):
    world = World.create(root).cold
    world.add("a.rule", "Not that.", *check, *BLOCKS)
    for number in range(file_count):
        world.write(f"src/d{number // 100}/f{number}.py", f"value = {number}\n")
    world.commit()
    for number in range(5):
        world.write(f"src/d0/f{number}.py", "edited = 1\n")
    return world


def _measure_memory(world, number):
    jobs = _iter_jobs(world, number, has_file_check=True)
    return {name: job.measure_megabytes() for name, job in jobs}


def _iter_jobs(world, number, has_file_check):
    """Yield the name and the job of each hook in one turn."""
    session = f"s{number}"

    def before(line, expected="{}"):
        return make_hook_job(world, make_shell_event(world, line, session), expected)

    def after(line, expected="{}"):
        return make_hook_job(world, make_shell_event(world, line, session, "PostToolUse"), expected)

    make_hook_job(world, make_event(world, "UserPromptSubmit", session, prompt="Go on")).run()
    yield BARE_START, make_bare_start(world)
    yield "before a line that only reads", before("git status && ls src")
    yield "before `make`", before("make")
    yield "after it, with nothing changed", after("make")
    yield "the stop after that", make_hook_job(world, make_event(world, "Stop", session), "{}")
    yield "before a commit, with nothing staged", before("git commit -m Work")

    before("make").run()
    world.write("src/d0/f0.py", f"print({number})\n")
    expected_after_breach = "goes against" if has_file_check else "Lessons:"
    yield "after it, with a breach", after("make", expected_after_breach)
    expected_at_commit = "Denied" if has_file_check else "{}"
    yield "before the commit of that", before("git commit -am Work", expected_at_commit)
