"""The peers, with no network: mulch and PLUR load the same lessons, and cc-safety-net denies."""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace
from hashlib import sha256

import yaml

from tests.benchmarks.process import Job, make_shell_event
from tests.world import ROOT

MODULES = ROOT / ".cache/benchmarks/node_modules"
OFFLINE = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]


def are_ready():
    are_installed = shutil.which("node") and MODULES.exists() and shutil.which("unshare")
    if are_installed and subprocess.run([*OFFLINE, "true"]).returncode == 0:
        return True
    print("The peers are left out: they need npm, node and unshare.", file=sys.stderr)
    return False


def make_jobs(world, lessons, task):
    """Give the peers the lessons, and return their jobs by name."""
    if not are_ready():
        return {}
    env = world.env | {"PLUR_DISABLE_EMBEDDINGS": "1"}
    world = replace(world, project=world.repo("peers"), env=env)
    denial = make_safety_net_job(world, "cd app && git push -f origin main", '"deny"')
    return {
        "peer: cc-safety-net, denial": denial,
        **_make_mulch_jobs(world, lessons, task),
        "peer: PLUR inject": _make_plur_job(world, lessons, task),
    }


def make_safety_net_job(world, line, expected=""):
    """Its hook for Claude Code, with its built-in rules."""
    program = MODULES / "cc-safety-net/dist/bin/cc-safety-net.js"
    command = [*OFFLINE, shutil.which("node"), program, "hook", "--claude-code"]
    return Job(world, command, expected, make_shell_event(world, line))


def _make_mulch_jobs(world, lessons, task):
    records_by_area = defaultdict(list)
    for lesson in lessons:
        area, _, _ = lesson["key"].partition(".")
        record = {
            "type": "convention",
            "content": lesson["rule"],
            "tags": lesson["tags"],
            "classification": "foundational",
        }
        records_by_area[area].append(record)

    mulch = [*OFFLINE, MODULES / ".bin/bun", MODULES / "@os-eco/mulch-cli/src/cli.ts"]
    world.run(*mulch, "init")
    for area, records in records_by_area.items():
        world.run(*mulch, "add", area)
        world.run(*mulch, "record", area, "--stdin", "--force", stdin=json.dumps(records))
    world.commit()
    return {
        "peer: mulch prime": Job(world, [*mulch, "prime", "--full", "--budget", 2000], "mx-"),
        "peer: mulch search": Job(world, [*mulch, "search", task], "mx-"),
    }


def _make_plur_job(world, lessons, task):
    # PLUR rewrites its whole store for each lesson, so we save one and write the rest like it.
    world.run(*_make_plur_command("await new Plur().learn('A first lesson', {scope: 'global'})"))
    store = world.home / ".plur/engrams.yaml"
    template = json.dumps(yaml.safe_load(store.read_bytes())["engrams"][0])
    engrams = []
    for number, lesson in enumerate(lessons):
        engram = json.loads(template)
        engram["id"] += str(number)
        engram["statement"] = lesson["rule"]
        engram["tags"] = lesson["tags"]
        engram["content_hash"] = sha256(lesson["rule"].encode()).hexdigest()
        engrams.append(engram)
    store.write_bytes(yaml.safe_dump({"engrams": engrams}, allow_unicode=True, encoding="utf-8"))

    inject = f"console.log(await new Plur().inject({json.dumps(task)}, {{budget: 2000}}))"
    return Job(world, _make_plur_command(inject), "ENG-")


def _make_plur_command(javascript):
    load = f"const {{ Plur }} = await import('{MODULES}/@plur-ai/core/dist/index.js')"
    return [*OFFLINE, shutil.which("node"), "--input-type=module", "-e", f"{load}; {javascript}"]
