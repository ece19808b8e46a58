"""Which scripts each hook denies, against what bash ran."""

from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks import peers
from tests.benchmarks.process import Job, shell_event
from tests.shell.cases import read_cases
from tests.world import BIN, BLOCKS, World


def table(scratch, args):
    world = World.create(scratch)
    cases = read_cases("scripts")
    check = "--forbid-command", cases[0]["pattern"], "--catches", "git push -f", "--allows", "ls"
    world.add("git.force-push", "Never force-push.", *check, *BLOCKS)

    def ours(program):
        def denies(line):
            job = Job(world, [program, "hook", "claude"], stdin=shell_event(world, line))
            return '"block"' in job.output()

        return denies

    tools = {"team-pitfalls": ours(BIN / "pitfalls")}
    if args.against:
        tools["other release"] = ours(args.against)
    if peers.are_ready():
        tools["cc-safety-net"] = lambda line: '"deny"' in peers.safety_net(world, line).output()

    forbidden = sum(case["blocked"] for case in cases)
    yield "Hook", f"Missed, of {forbidden}", f"Wrongly denied, of {len(cases) - forbidden}"
    for name, denies in tools.items():
        with ThreadPoolExecutor(2) as pool:
            denials = pool.map(denies, [case["command"] for case in cases])
        results = [(case["blocked"], denied) for case, denied in zip(cases, denials, strict=True)]
        yield name, results.count((True, False)), results.count((False, True))
