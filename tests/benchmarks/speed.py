"""Whole processes, interleaved, beside a bare start of the same Python."""

import shutil
from collections import defaultdict
from dataclasses import replace
from itertools import zip_longest
from statistics import median

from tests.benchmarks import peers
from tests.benchmarks.chart import draw_bars
from tests.benchmarks.lessons import apply_plan, make_lessons, make_text_check_lessons
from tests.benchmarks.process import (
    BARE_START,
    Job,
    format_time,
    make_bare_start,
    make_event,
    make_hook_job,
    make_shell_event,
)
from tests.world import BIN, World

ROUNDS = 61
SLOW_JOB_INTERVAL = 5  # The slow processes take part in every fifth round.
TASK = "add a retry to the checkout payment when the database migration hits a timeout"
CODE = "".join(f"def step{n}(order):\n    return order.total + {n}\n" for n in range(100))
HARMLESS_LINE = "git status && ls -la src"
FORBIDDEN_LINE = "cd app && tool1 push -f origin main"


def measure(scratch, options):
    small = Column(scratch / "small", 1000, options.corpus, BIN / "pitfalls")
    large = Column(scratch / "large", 10_000, options.corpus, BIN / "pitfalls")
    small.add_peers()
    large.add_peers()
    columns = [small, large]
    heading = ["Process", "1,000 lessons", "10,000 lessons", "Peak MB"]
    if options.against:
        other = Column(scratch / "other", 1000, options.corpus, options.against)
        columns.insert(0, other)  # It runs next to the column that it is compared with.
        heading += ["Other release, 1,000 lessons", "Change"]

    for column in columns:
        column.measure_memory()  # This also warms the system's caches.
    for number in range(1, ROUNDS + 1):
        _measure_round(columns, number)

    yield heading
    for name in small.seconds:
        megabytes = max(small.megabytes[name], large.megabytes[name])
        row = [name, small.format(name), large.format(name), megabytes]
        if options.against:
            row += _compare(name, small, other)
        yield row

    milliseconds = {name: round(small.get_median(name) * 1000) for name in small.seconds}
    options.chart.parent.mkdir(exist_ok=True)
    options.chart.write_text(draw_bars("Milliseconds, with 1,000 lessons", milliseconds))


def _measure_round(columns, number):
    """Run each process in all columns before the next one, since a machine's speed drifts."""
    if number % 2:
        columns = columns[::-1]  # No column is always the first.
    rows = zip_longest(*(column.iter_jobs(number) for column in columns))
    for row in rows:
        for column, named_job in zip(columns, row, strict=True):
            if named_job:
                name, job = named_job
                column.seconds[name].append(job.measure_seconds())


def _compare(name, ours, other):
    """The other release's time, and the median of the change within each round."""
    if name not in other.seconds:
        return ["", ""]
    pairs = zip(ours.seconds[name], other.seconds[name], strict=True)
    change = median(our_time / other_time - 1 for our_time, other_time in pairs)
    return [other.format(name), f"{change:+.0%}"]


class Column:
    """One program with one number of lessons, and what was measured of it."""

    def __init__(self, root, size, corpus, program):
        self.world = World.create(root, program)
        self.plan = make_lessons(size, corpus)
        apply_plan(self.world, self.plan)
        self.three_kbs = _set_up_three_knowledge_bases(self.world)
        self.text_checks = _set_up_text_checks(self.world)
        self.peer_jobs = {}
        self.seconds = defaultdict(list)
        self.megabytes = {}

    def add_peers(self):
        visible_lessons = [line for line in self.plan if line["repo"] in (None, "shop")]
        self.peer_jobs = peers.make_jobs(self.world, visible_lessons, TASK)

    def measure_memory(self):
        for name, job in self.iter_jobs(0):
            self.megabytes[name] = job.measure_megabytes()

    def get_median(self, name):
        return median(self.seconds[name])

    def format(self, name):
        return format_time(self.get_median(name), self.get_median(BARE_START))

    def iter_jobs(self, number):
        """Yield the name and the job of each process in a round, and prepare each in between."""
        world = self.world
        session = f"s{number}"
        make_hook_job(world, make_event(world, "SessionStart", session), "Constraints").run()
        yield BARE_START, make_bare_start(world)
        yield "hook, no check concerned", _before_line(world, session, HARMLESS_LINE, "{}")
        yield "hook, denial", _before_line(world, session, FORBIDDEN_LINE, "Denied by")

        harmless = _before_line(self.three_kbs, session, HARMLESS_LINE, "{}")
        harmless.run()  # The last round's new lesson has made the cache stale.
        yield "three knowledge bases, no check concerned", harmless
        denial = _before_line(self.three_kbs, session, FORBIDDEN_LINE, "Denied by")
        yield "three knowledge bases, denial", denial

        prompt = make_event(world, "UserPromptSubmit", session, prompt=TASK)
        yield "hook, prompt", make_hook_job(world, prompt, "For this prompt")
        code_edit = _before_write(world, session, CODE + "trace3(1)", "Denied by")
        yield "hook, edit under a code check", code_edit
        text_edit = _before_write(self.text_checks, session, CODE + "debug7()", "text-7")
        yield "hook, 1,000 text checks", text_edit

        yield "precheck", Job(world, [world.program, "precheck", TASK], "Constraints")
        rule = f"Back the database up before migration {number}."
        add = [world.program, "add", f"db.new-{number}", rule, "--general", "--level=consider"]
        yield "add", Job(world, add, "Created")

        if number % SLOW_JOB_INTERVAL == 0:
            yield "lint", Job(world, [world.program, "lint"], " 0 errors")
            shutil.rmtree(world.kb / ".pitfalls")
            yield "hook, cold cache", _before_line(world, session, "tool1 push -f", "Denied by")
            yield from self.peer_jobs.items()


def _before_line(world, session, line, expected):
    return make_hook_job(world, make_shell_event(world, line, session), expected)


def _before_write(world, session, content, expected):
    tool_input = {"file_path": "app.py", "content": content}
    event = make_event(world, "PreToolUse", session, tool_name="Write", tool_input=tool_input)
    return make_hook_job(world, event, expected)


def _set_up_text_checks(world):
    """A second knowledge base and a project, for the text checks alone."""
    kb = world.root / "texts-kb"
    world.pitfalls("init", kb)
    env = world.env | {"PITFALLS_KB": str(kb)}
    texts = replace(world, kb=kb, project=world.repo("texts"), env=env)
    apply_plan(texts, make_text_check_lessons(1000, repo="texts"))
    return texts


def _set_up_three_knowledge_bases(world):
    """The world's lessons as the team's, with others in the project and a personal one."""
    env = world.env | {"XDG_DATA_HOME": str(world.root / "data")}
    del env["PITFALLS_KB"]
    three_kbs = replace(world, project=world.repo("three/shop"), env=env)
    three_kbs.pitfalls("init", "--starter")
    three_kbs.pitfalls("install", "claude", "--kb", world.kb)
    three_kbs.add("me.terse", "Answer briefly.", "--personal")
    return three_kbs
