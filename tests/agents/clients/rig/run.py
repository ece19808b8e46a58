"""Run a real coding-agent client against the mock model, with no network but loopback."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import steps
from clients import LAUNCHERS, Session
from mock_model import serving

STEPS_LEFT = 3
TIMED_OUT = 124


def absolute(text: str) -> Path:
    """Resolve a path argument."""
    return Path(text).resolve()


def parse_args() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--host", required=True, choices=sorted(LAUNCHERS))
    add("--clients", required=True, type=absolute, help="folder that holds node_modules")
    add("--home", required=True, type=absolute, help="throw-away HOME")
    add("--cwd", required=True, type=absolute, help="project folder")
    add("--prompt", required=True)
    add("--steps", required=True, type=absolute, help="JSON list of model steps")
    add("--out", required=True, type=absolute, help="request log to write (JSON lines)")
    add("--resume", action="store_true", help="continue the latest session")
    add("--stock-permissions", action="store_true", help="do not pre-approve tools")
    add("--path", action="append", default=[], type=absolute, help="put first on PATH")
    add("--env", action="append", default=[], metavar="NAME=VALUE")
    add("--timeout", type=float, default=90, help="seconds (default: %(default)s)")
    add("--isolated", action="store_true", help=argparse.SUPPRESS)
    add("extra", nargs="*", help="after --: more arguments for the client")
    return parser.parse_args()


def enter_namespace() -> None:
    """Restart this script in a new network namespace."""
    flags = "-n" if os.geteuid() == 0 else "-rn"
    os.execvp("unshare", ["unshare", flags, sys.executable, __file__, "--isolated", *sys.argv[1:]])


def clean_env(args: argparse.Namespace, scratch: str) -> dict[str, str]:
    """Build the client's environment from nothing, so no key or setting leaks in."""
    node = shutil.which("node")
    folders = [*args.path, *([Path(node).parent] if node else []), "/usr/bin", "/bin"]
    return {
        "HOME": str(args.home),
        "PATH": os.pathsep.join(map(str, folders)),
        "TMPDIR": scratch,
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "NO_COLOR": "1",
    }


def run_client(command: list[str], env: dict[str, str], cwd: Path, timeout: float) -> int:
    """Run the client in its own process group, so a timeout ends its children too."""
    with subprocess.Popen(
        command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, start_new_session=True
    ) as client:
        try:
            return client.wait(timeout)
        except subprocess.TimeoutExpired:
            print(f"rig: no exit after {timeout:g} s", file=sys.stderr)
            return TIMED_OUT
        finally:
            if client.poll() is None:
                os.killpg(client.pid, signal.SIGKILL)


def main() -> int:
    """Return the client's exit status, or STEPS_LEFT if it ended before the script did."""
    args = parse_args()
    program = args.clients / "node_modules" / ".bin" / args.host
    if not program.exists():
        sys.exit(f"rig: {program} not found; `make test-clients` installs it")
    if not args.isolated:
        enter_namespace()
    ip = shutil.which("ip") or "/sbin/ip"
    subprocess.run([ip, "link", "set", "lo", "up"], check=True)
    args.home.mkdir(parents=True, exist_ok=True)
    with (
        args.out.open("w", encoding="utf-8") as log,
        serving(steps.load(args.steps, args.cwd), log) as model,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        session = Session(
            home=args.home,
            cwd=args.cwd,
            url=model.url,
            prompt=args.prompt,
            resume=args.resume,
            stock_permissions=args.stock_permissions,
            extra=args.extra,
        )
        client_args, client_env = LAUNCHERS[args.host](session)
        env = clean_env(args, scratch) | client_env | dict(e.split("=", 1) for e in args.env)
        status = run_client([str(program), *client_args], env, args.cwd, args.timeout)
    if model.steps:
        print(f"rig: {len(model.steps)} step(s) not played", file=sys.stderr)
        return status or STEPS_LEFT
    return status


if __name__ == "__main__":
    sys.exit(main())
