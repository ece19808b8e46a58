"""A real client, freshly installed, against the scripted model in rig/, with no network."""

import json
import os
import sys

from tests.world import BIN, ROOT

RIG = ROOT / "tests/agents/clients/rig/run.py"


class Agent:
    """One client in one folder. OpenCode 2 is the host "opencode2"."""

    def __init__(self, world, host, cwd=None, programs=BIN):
        self.world = world
        self.host = host
        self.cwd = cwd or world.project
        self.programs = programs  # A folder for the agent's PATH.
        self.clients = ROOT / ".cache/clients"
        self.client_args = []
        if host == "opencode2":
            self.host = "opencode"
            self.clients = self.clients / "opencode2"
            self.client_args = ["--standalone", "--auto"]

        self.requests = []  # What the model was sent in the last turn.
        self.output = ""  # What the client printed in the last turn.

    def run_turn(self, prompt, *steps, stock_permissions=False, resume=False, args=(), env=None):
        """Have the model take `steps`. Return its last request: all that it was told."""
        log = self.world.root / "log"
        flags = [
            f"--host={self.host}",
            f"--clients={self.clients}",
            f"--home={self.world.home}",
            f"--cwd={self.cwd}",
            f"--prompt={prompt}",
            f"--steps={self.world.write('steps.json', json.dumps(steps), self.world.root)}",
            f"--out={log}",
            "--timeout=280",
            f"--path={self.world.root}/bin",
            f"--path={self.programs}",
        ]
        for name, value in (env or {}).items():
            flags.append(f"--env={name}={value}")
        if stock_permissions:
            flags.append("--stock-permissions")
        if resume:
            flags.append("--resume")

        command = [sys.executable, RIG, *flags, "--", *self.client_args, *args]
        self.output = self.world.run(*command, env={"PATH": os.environ["PATH"]}).text
        rows = [json.loads(line) for line in log.read_text().splitlines()]
        self.requests = [row["body"] for row in rows if row["turn"]]
        return json.dumps(self.requests[-1], ensure_ascii=False)


def install_stub(world, name):
    """Put a program on the agent's PATH. Return the file that it creates if it is run."""
    stub = world.write(f"bin/{name}", '#!/bin/sh\ntouch "$0.ran"\n', world.root)
    stub.chmod(0o755)
    return stub.with_suffix(".ran")
