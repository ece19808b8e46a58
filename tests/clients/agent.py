"""A real client, freshly installed, against the scripted model in rig/, with no network."""

import json
import os
import sys

from tests.world import BIN, ROOT


def talker(world, host, cwd, programs=BIN):
    """`programs` is a folder for the agent's PATH. OpenCode 2 is the host "opencode2"."""
    clients, always = ROOT / ".cache/clients", []
    if host == "opencode2":
        host, clients, always = "opencode", clients / host, ["--standalone", "--auto"]

    def talk(prompt, *steps, stock=False, resume=False, extra=(), variables=()):
        """Hold one turn, and give the model's last request."""
        script, log = world.write("steps.json", json.dumps(steps), world.root), world.root / "log"
        options = {"host": host, "clients": clients, "home": world.home}
        options |= {"cwd": cwd, "prompt": prompt, "steps": script, "out": log, "timeout": 280}
        flags = [f"--{name}={value}" for name, value in options.items()]
        flags += [f"--path={world.root}/bin", f"--path={programs}"]
        flags += [f"--env={name}={value}" for name, value in dict(variables).items()]
        flags += ["--stock-permissions"] * stock + ["--resume"] * resume
        rig = ROOT / "tests/clients/rig/run.py"
        env = {"PATH": os.environ["PATH"]}
        talk.done = world.run(sys.executable, rig, *flags, "--", *always, *extra, env=env)
        rows = map(json.loads, log.read_text().splitlines())
        return json.dumps([row["body"] for row in rows if row["turn"]][-1], ensure_ascii=False)

    return talk
