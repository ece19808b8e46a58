"""Runs the command in forks of one warm process, which spares each run its imports.

The child is a process of its own, with the folder, environment and streams that it is given, and it
enters through the same `main` as the installed script. Whatever depends on how Python starts (the
locale, a terminal, what is imported) needs the installed script instead.
"""

import atexit
import gc
import itertools
import json
import os
import pkgutil
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

STREAMS = "stdin", "stdout", "stderr"
TIMEOUT_SECONDS = 300
_one_at_a_time = Lock()


def run(argv, cwd, env, stdin):
    """Like `subprocess.run`, for `pitfalls`."""
    with _one_at_a_time, TemporaryDirectory() as folder:
        Path(folder, "stdin").write_bytes(stdin)
        request = {"argv": argv, "cwd": str(cwd), "env": env, "folder": folder}
        print(json.dumps(request), file=_server().stdin, flush=True)
        code = int(_server().stdout.readline())
        out, err = (Path(folder, name).read_bytes() for name in STREAMS[1:])
    return subprocess.CompletedProcess(argv, code, out, err)


@cache
def _server():
    command = [sys.executable, "-X", "utf8", "-P", __file__]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(server.communicate)
    return server


def _serve():
    measuring = _start_coverage()
    for module in pkgutil.walk_packages(import_module("team_pitfalls").__path__, "team_pitfalls."):
        import_module(module.name)
    for library in "re2", "pathspec", "tomllib", "difflib":
        import_module(library)
    if measuring:
        measuring.stop()
        measuring.save()
    gc.freeze()  # or each child copies the pages that its collector visits
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            _be_the_command(**json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def _be_the_command(argv, cwd, env, folder):
    measuring = _start_coverage()
    real_exit = os._exit

    def leave(code):
        for stream in sys.stdout, sys.stderr:
            with suppress(OSError):
                stream.flush()
        if measuring:
            measuring.stop()
            measuring.save()
        real_exit(code)

    os._exit = leave  # a hook ends that way
    try:
        signal.alarm(TIMEOUT_SECONDS)
        for number, name in enumerate(STREAMS):
            os.dup2(os.open(f"{folder}/{name}", os.O_RDWR | os.O_CREAT), number)
        sys.stdin = open(0, encoding="utf-8")  # noqa: SIM115
        sys.stdin.buffer.raw.name = "<stdin>"
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        sys.argv = argv
        if "KILL_AT" in env:
            _die_at(int(env["KILL_AT"]))
        import_module("team_pitfalls.__main__").main()
    except SystemExit as end:
        leave(end.code or 0)
    except BaseException:
        traceback.print_exc()
        leave(1)
    leave(0)


def _die_at(moment):
    """Be killed just before the n-th step that others can see: a rename, a deletion, a program."""
    steps = itertools.count()

    def watch(event, args):
        if event in ("os.rename", "os.remove", "subprocess.Popen") and next(steps) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def _start_coverage():
    """Measure this process, if `make test COVERAGE=1` asks for that."""
    if "COVERAGE_FILE" not in os.environ:
        return None
    import coverage

    measuring = coverage.Coverage(config_file=Path(__file__).parents[2] / "pyproject.toml")
    measuring.start()
    return measuring


if __name__ == "__main__":
    _serve()
