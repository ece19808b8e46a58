"""Runs every verb in the world of a frozen release, and notes exit codes and JSON keys.

Each release's contract.json holds its results for these very steps, in this order, as far as they
went in that release. So add new steps at the end.
"""

import json
import shlex

from tests.upkeep.reflect.github_mock import comment

LEDGER = "## [LRN-20260105-001] correction\n\n### Summary\nPin the image.\n"
PLAN = '{"key": "ui.dates", "rule": "Show dates in UTC."}\n'
CHECK = "--forbid-command bun --catches 'bun i' --allows ls"
STEPS_WITHOUT_A_REMOTE = f"""
    precheck 'what is our gmv in the demo environment' --file src/a.js --budget 900
    list
    list --general
    search migration --limit 3 --all
    show git.check-first
    show no.such-key
    status
    check
    check --command 'git push -f'
    check --message wip
    check --staged --strict
    check --strict --repo elsewhere
    check --range HEAD
    check --range no..where
    verify -- sh -c 'exit 7'
    review
    review --recorded db.dump
    review --nothing Routine.
    add deps.bun 'Install with `pnpm`, not bun.' --why Slow. --tag bun --task t --note n {CHECK}
    add deps.bun 'Other words.'
    add nodot Rule.
    add deps.yarn
    add a.b Rule. --forbid-command npm
    add a.b Rule. --path 'src/{{a,b}}'
    update deps.bun --rule 'Not bun.' --unset why
    update git.force-push --why Shared.
    update deps.yarn --restore
    retire deps.yarn --into deps.install
    add biz.gmv --task another
    promote
    promote biz.gmv
    promote db.backup
    apply plan.jsonl --dry-run
    apply plan.jsonl
    apply LEARNINGS.md
    retire ui.dates --delete
    export --check
    export
    export --into TOOLS.md --area git
    export --skill git-lessons --area git
    reflect LEARNINGS.md
    reflect --if-due
    handoff write --next Ship --dry-run
    handoff show
    handoff clear
    lint
    lint --fix
    diff
    sync
    doctor
    uninstall --dry-run
    install claude --project --dry-run
    init ../another
    init ../another
    list --no-such-flag
"""
STEPS_WITH_A_REMOTE = """
    add a.new New.
    propose
    sync
    sync --push
    update db.backup --rule Mine.
"""
STEPS_IN_A_CONFLICT = """
    propose
    sync
    lint
    sync --discard db.backup
"""
STEPS_SINCE_0_3 = """
    check --base start
    check --base no-such-branch
    status --history
    reflect comments.json
    reflect --reviews
"""


def take(world):
    """Run all the steps, and return the result of each."""
    world.write("plan.jsonl", PLAN)
    world.write("LEARNINGS.md", LEDGER)
    world.write("dist/app.js", "built\n")
    world.git("add", "dist")
    world.git("commit", "--no-verify", "-qm", "wip")
    world.write("src/a.js", "console.log(1)\n")
    results = _run_steps(world, STEPS_WITHOUT_A_REMOTE)

    world.publish()
    results += _run_steps(world, STEPS_WITH_A_REMOTE)

    # A colleague changes the rule that the last step changed.
    colleague = world.colleague("second")
    colleague.pitfalls("update", "db.backup", "--rule", "Theirs.")
    colleague.pitfalls("sync", "--push")
    results += _run_steps(world, STEPS_IN_A_CONFLICT)

    world.git("branch", "start")
    world.git("add", "src")
    world.git("commit", "--no-verify", "-qm", "fix: log")
    world.write("comments.json", json.dumps([comment(1)]))
    results += _run_steps(world, STEPS_SINCE_0_3)
    return results


def _run_steps(world, steps):
    return [_run_step(world, line.strip()) for line in steps.strip().splitlines()]


def _run_step(world, line):
    """Return a step's exit code, its refusal's code if it has one, and the keys that it printed."""
    args = shlex.split(line)
    if args[0] != "verify":  # `verify` would pass the flag on to the command that it runs.
        args.append("--json")
    result = world.pitfalls(*args, code=None)

    output = json.loads(result.out or "{}")
    refusal = output.get("error", {}).get("code")
    keys = sorted(set(_list_key_paths(output)))
    return {"run": line, "exit": result.code, "refusal": refusal, "keys": " ".join(keys)}


def _list_key_paths(value, path=""):
    """Yield the path of each key. For `{"a": [{"b": 1}]}`, those are `.a` and `.a[].b`."""
    if isinstance(value, list):
        for item in value:
            yield from _list_key_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            key_path = f"{path}.{key}".replace(" ", "_")
            yield key_path
            yield from _list_key_paths(item, key_path)
