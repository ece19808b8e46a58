"""A whole conversation of 90 hooks, through a project's committed hook.

Its size and its mix are those of real conversations: 5 prompts, 21 reads and searches, 13 edits
and 16 shell lines, of which 5 only read and one commits.
"""

from collections import defaultdict
from dataclasses import replace
from statistics import median

from tests.agents.setup.fresh_clone import read_hook_line
from tests.benchmarks.lessons import apply_plan, make_lessons
from tests.benchmarks.process import Job, make_event
from tests.world import BIN, BLOCKS, World

ROUNDS = 9
FILES = 500
CODE = "".join(f"def step{n}(order):\n    return order.total + {n}\n" for n in range(100))
PROMPTS = (
    "Add a retry to the checkout payment.",
    "Now cover the timeout with a test.",
    "The lint step fails, have a look.",
    "Tidy the names in that file.",
    "Commit it.",
)
QUIET_LINE = "before a shell line that only reads"
JUDGING = "after a shell line that changed a file"
READING_LINES = (
    "git status --short",
    "git diff --stat && git log --oneline -5",
    "grep -rn 'step1(' src | head -20",
    "ls -la src",
    'cd "$PWD" && cat src/m1.py | sed -n 1,40p',
)
WORKING_LINES = (
    "python -m pytest tests/test_pay.py -q 2>&1 | tail -20",
    "cd {project} && make lint 2>&1",
    "gh pr view 12 --json title,body",
    "python -m pytest -k 'retry or timeout' -v 2>&1 | grep -E 'PASS|FAIL' | head",
)


def measure(scratch, options):
    programs = [BIN / "pitfalls", *filter(None, [options.against])]
    sides = [Conversation(scratch / str(n), program) for n, program in enumerate(programs)]
    for number in range(ROUNDS + 1):
        # The releases take turns at each hook, since a machine's speed drifts.
        order = sides if number % 2 else sides[::-1]
        for steps in zip(*(side.iter_hooks(number) for side in order), strict=True):
            for side, (name, job) in zip(order, steps, strict=True):
                side.seconds[name][number].append(job.measure_seconds())

    yield ["Hook", "Times", "ms each", *["Other release", "Change"] * (len(sides) - 1)]
    for name in [*sides[0].seconds, None]:
        ours, *others = (side.compute_milliseconds(name) for side in sides)
        times = len(sides[0].seconds[name][1]) if name else 1
        row = [name or "the whole conversation", times, f"{ours / times:,.0f}"]
        for other in others:
            row += [f"{other / times:,.0f}", f"{ours / other - 1:+.0%}"]
        yield row


class Conversation:
    """One release, in a project of its own with 200 lessons."""

    def __init__(self, root, program):
        world = World.create(root, program)
        env = world.env | {"PATH": f"{program.parent}:{world.env['PATH']}"}
        del env["PITFALLS_KB"]
        self.world = replace(world, env=env)
        self.seconds = defaultdict(lambda: defaultdict(list))  # by hook, and then by round
        self._set_up()

    def compute_milliseconds(self, name):
        """The median total of a round, for one hook or for all. The first round only warms up."""
        by_hook = [self.seconds[name]] if name else list(self.seconds.values())
        totals = [sum(sum(hook[n]) for hook in by_hook) for n in range(1, ROUNDS + 1)]
        return median(totals) * 1000

    def iter_hooks(self, number):
        """Yield the name and the job of each hook, and do what the agent does in between."""
        self._session = f"s{number}"
        yield "start", self._hook("SessionStart", "Constraints")
        edited = [f"src/m{n}.py" for n in range(13)]
        for turn, prompt in enumerate(PROMPTS):
            yield "prompt", self._hook("UserPromptSubmit", prompt=prompt)
            for n in range(turn, 21, 5):
                read = {"file_path": f"{self.world.project}/src/m{n}.py"}
                yield "before a read", self._hook("PreToolUse", tool_name="Read", tool_input=read)
            yield from self._run(READING_LINES[turn], QUIET_LINE, "after it")
            for name in edited[turn::5]:
                yield from self._edit(name, f"def round{number}(order):\n    return order\n")
            for line in (WORKING_LINES * 3)[turn:9:5]:
                yield from self._run(line, "before a shell line that may work", "after that")
            if turn == 2:
                changed = self.world.project / "src/m20.py"
                yield from self._run(
                    "make format",
                    "before a shell line that may work",
                    JUDGING,
                    lambda file=changed: file.write_text(f"{file.read_text()}x = {number}\n"),
                )
            if turn == 4:
                line = "git add -A && git commit -m 'Retry payments'"
                yield from self._run(line, "before a commit", "after a commit", self.world.commit)
            answer = "Lessons: checked, nothing recorded"
            yield "stop", self._hook("Stop", last_assistant_message=answer)

    def _set_up(self):
        world = self.world
        world.pitfalls("init", "--no-hooks")
        world.pitfalls("install", "claude", "--project")
        lessons = [line for line in make_lessons(1700, None) if line["repo"] in (None, "shop")]
        apply_plan(world, lessons[:200])
        examples = "--catches", "breakpoint()", "--allows", "a"
        world.add("py.debug", "No debugger.", "--forbid-text", "breakpoint", *examples, *BLOCKS)
        for number in range(FILES):
            world.write(f"src/m{number}.py", CODE)
        world.commit()

    def _hook(self, name, expected="{", **fields):
        event = make_event(self.world, name, self._session, **fields)
        return Job(self.world, ["sh", "-c", read_hook_line(self.world, name)], expected, event)

    def _run(self, line, name_before, name_after, effect=None):
        command = line.replace("{project}", str(self.world.project))
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        yield name_before, self._hook("PreToolUse", **call)
        if effect:
            effect()
        yield name_after, self._hook("PostToolUse", **call, tool_response={"stdout": "ok"})

    def _edit(self, name, addition):
        file = self.world.project / name
        old = "def step99(order):\n"
        edit = {"file_path": str(file), "old_string": old, "new_string": addition + old}
        yield "before an edit", self._hook("PreToolUse", tool_name="Edit", tool_input=edit)
        file.write_text(file.read_text().replace(old, addition + old))
        yield "after an edit", self._hook("PostToolUse", tool_name="Edit", tool_input=edit)
