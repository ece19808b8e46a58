"""A tour of every verb, in the world of a frozen release. It notes exit codes and JSON keys."""

import json
import shlex

LEDGER = "## [LRN-20260105-001] correction\n\n### Summary\nPin the image.\n"
PLAN = '{"key": "ui.dates", "rule": "Show dates in UTC."}\n'
CHECK = "--forbid-command bun --catches 'bun i' --allows ls"
ALONE = f"""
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
TOGETHER = """
    add a.new New.
    propose
    sync
    sync --push
    update db.backup --rule Mine.
"""
IN_CONFLICT = """
    propose
    sync
    lint
    sync --discard db.backup
"""


def take(world):
    """What each step gave: its exit code, a refusal's code, and the keys that it printed."""
    world.write("plan.jsonl", PLAN)
    world.write("LEARNINGS.md", LEDGER)
    world.write("dist/app.js", "built\n")
    world.git("add", "dist")
    world.git("commit", "--no-verify", "-qm", "wip")
    world.write("src/a.js", "console.log(1)\n")
    steps = _take_steps(world, ALONE)
    world.publish()
    steps += _take_steps(world, TOGETHER)
    colleague = world.colleague("second")
    colleague.pitfalls("update", "db.backup", "--rule", "Theirs.")
    colleague.pitfalls("sync", "--push")
    return steps + _take_steps(world, IN_CONFLICT)


def _take_steps(world, lines):
    steps = []
    for line in lines.strip().split("\n"):
        args = shlex.split(line)
        if args[0] != "verify":
            args.append("--json")
        done = world.pitfalls(*args, code=None)
        printed = json.loads(done.out or "{}")
        refusal = printed.get("error", {}).get("code")
        keys = " ".join(sorted(set(_keys_in(printed))))
        steps.append({"run": line.strip(), "exit": done.code, "refusal": refusal, "keys": keys})
    return steps


def _keys_in(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _keys_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            name = f"{path}.{key}".replace(" ", "_")
            yield name
            yield from _keys_in(item, name)
