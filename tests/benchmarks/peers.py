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

from tests.benchmarks.process import Job, shell_event
from tests.world import ROOT

MODULES = ROOT / ".cache/benchmarks/node_modules"
OFFLINE = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]


def jobs(world, lessons, task):
    if not are_ready():
        return {}
    env = world.env | {"PLUR_DISABLE_EMBEDDINGS": "1"}
    world = replace(world, project=world.repo("peers"), env=env)
    denial = safety_net(world, "cd app && git push -f origin main", '"deny"')
    others = _mulch(world, lessons, task) | _plur(world, lessons, task, shutil.which("node"))
    return {"peer: cc-safety-net, denial": denial, **others}


def are_ready():
    ready = shutil.which("node") and MODULES.exists() and shutil.which("unshare")
    if not ready or subprocess.run([*OFFLINE, "true"]).returncode:
        print("The peers are left out: they need npm, node and unshare.", file=sys.stderr)
        return False
    return True


def safety_net(world, line, expect=""):
    """Its hook for Claude Code, with its built-in rules."""
    program = MODULES / "cc-safety-net/dist/bin/cc-safety-net.js"
    command = [*OFFLINE, shutil.which("node"), program, "hook", "--claude-code"]
    return Job(world, command, expect, shell_event(world, line))


def _mulch(world, lessons, task):
    mulch = [*OFFLINE, MODULES / ".bin/bun", MODULES / "@os-eco/mulch-cli/src/cli.ts"]
    by_area = defaultdict(list)
    for lesson in lessons:
        record = {"type": "convention", "content": lesson["rule"], "tags": lesson["tags"]}
        by_area[lesson["key"].partition(".")[0]].append(
            {**record, "classification": "foundational"}
        )
    world.run(*mulch, "init")
    for area, records in by_area.items():
        world.run(*mulch, "add", area)
        world.run(*mulch, "record", area, "--stdin", "--force", stdin=json.dumps(records))
    world.commit()
    return {
        "peer: mulch prime": Job(world, [*mulch, "prime", "--full", "--budget", 2000], "mx-"),
        "peer: mulch search": Job(world, [*mulch, "search", task], "mx-"),
    }


def _plur(world, lessons, task, node):
    def script(body):
        start = f"const {{ Plur }} = await import('{MODULES}/@plur-ai/core/dist/index.js')"
        return [*OFFLINE, node, "--input-type=module", "-e", f"{start}; {body}"]

    # It rewrites its whole store for each lesson, so one of its own records serves as a mould.
    world.run(*script("await new Plur().learn('A first lesson', {scope: 'global'})"))
    store = world.home / ".plur/engrams.yaml"
    mould = json.dumps(yaml.safe_load(store.read_bytes())["engrams"][0])
    engrams = [json.loads(mould) for _ in lessons]
    for n, (engram, lesson) in enumerate(zip(engrams, lessons, strict=True)):
        engram |= {"id": f"{engram['id']}{n}", "statement": lesson["rule"], "tags": lesson["tags"]}
        engram["content_hash"] = sha256(lesson["rule"].encode()).hexdigest()
    store.write_bytes(yaml.safe_dump({"engrams": engrams}, allow_unicode=True, encoding="utf-8"))
    inject = f"console.log(await new Plur().inject({json.dumps(task)}, {{budget: 2000}}))"
    return {"peer: PLUR inject": Job(world, script(inject), "ENG-")}
