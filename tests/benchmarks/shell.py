"""Which scripts each hook denies, against what bash ran."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from tests.benchmarks import peers
from tests.benchmarks.process import make_hook_job, make_shell_event
from tests.checks.shell.cases import read_cases
from tests.world import BLOCKS, World


def measure(scratch, options):
    world = World.create(scratch).cold
    cases = read_cases("scripts")
    check = "--forbid-command", cases[0]["pattern"], "--catches", "git push -f", "--allows", "ls"
    world.add("git.force-push", "Never force-push.", *check, *BLOCKS)

    hooks = {"team-pitfalls": partial(_pitfalls_denies, world)}
    if options.against:
        hooks["other release"] = partial(_pitfalls_denies, replace(world, program=options.against))
    if peers.are_ready():
        hooks["cc-safety-net"] = partial(_safety_net_denies, world)

    forbidden = [case["command"] for case in cases if case["blocked"]]
    harmless = [case["command"] for case in cases if not case["blocked"]]
    yield "Hook", f"Missed, of {len(forbidden)}", f"Wrongly denied, of {len(harmless)}"
    for name, denies in hooks.items():
        with ThreadPoolExecutor(2) as pool:
            missed = len(forbidden) - sum(pool.map(denies, forbidden))
            wrongly_denied = sum(pool.map(denies, harmless))
        yield name, missed, wrongly_denied


def _pitfalls_denies(world, line):
    return '"block"' in make_hook_job(world, make_shell_event(world, line)).run()


def _safety_net_denies(world, line):
    return '"deny"' in peers.make_safety_net_job(world, line).run()
