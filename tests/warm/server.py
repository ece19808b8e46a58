"""A process that has imported all of `pitfalls`, and forks for each run of the command.

Imports are most of what a short run costs. A fork is a process of its own, with the caller's
folder, environment and streams, and it enters through the same `main` as the installed script.

A fork cannot show what depends on how Python starts: the locale, a terminal or a missing import.
Tests of those use `world.cold`.
"""

import gc
import itertools
import marshal
import os
import pkgutil
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

TIMEOUT_SECONDS = 300
_LAZY_LIBRARIES = "re2", "pathspec", "tomllib", "difflib"
_VISIBLE_STEPS = "os.rename", "os.remove", "subprocess.Popen"


def serve(listener):
    """Fork for each connection, until the tests end and thereby close our stdin."""
    coverage = _start_coverage()
    _import_everything()
    _save_coverage(coverage)
    gc.freeze()  # Otherwise each fork copies the pages that its collector visits.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then removes forks that have ended.

    while True:
        readable, _, _ = select.select([listener, sys.stdin], [], [])
        if sys.stdin in readable:
            return
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _run_command(connection)
        connection.close()


def _import_everything():
    package = import_module("team_pitfalls")
    for module in pkgutil.walk_packages(package.__path__, "team_pitfalls."):
        import_module(module.name)
    for library in _LAZY_LIBRARIES:
        import_module(library)


def _run_command(connection):
    """Run `pitfalls` in the caller's place, and send the exit code back. This never returns."""
    coverage = _start_coverage()
    real_exit = os._exit

    def report_and_exit(exit_code):
        try:
            for stream in sys.stdout, sys.stderr:
                with suppress(OSError):
                    stream.flush()
            _save_coverage(coverage)
            connection.sendall(str(exit_code).encode())
        finally:
            real_exit(0)

    os._exit = report_and_exit  # A hook ends by calling this.
    try:
        signal.alarm(TIMEOUT_SECONDS)
        _take_callers_place(connection)
        if "KILL_AT" in os.environ:
            _kill_before_step(int(os.environ["KILL_AT"]))
        import_module("team_pitfalls.__main__").main()
    except SystemExit as end:
        report_and_exit(end.code or 0)
    except BaseException:
        traceback.print_exc()
        report_and_exit(1)
    report_and_exit(0)


def _take_callers_place(connection):
    _, streams, _, _ = socket.recv_fds(connection, bufsize=1, maxfds=3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdin.buffer.raw.name = "<stdin>"
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)

    with connection.makefile("rb") as request:
        sys.argv, cwd, env = marshal.loads(request.read())
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)


def _kill_before_step(number):
    """Be killed just before the n-th step that others can see: a rename, a deletion, a program."""
    steps = itertools.count()

    def watch(event, args):
        if event in _VISIBLE_STEPS and next(steps) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def _start_coverage():
    """Measure this process, if `make test COVERAGE=1` asks for that."""
    if "COVERAGE_FILE" not in os.environ:
        return None
    from coverage import Coverage

    coverage = Coverage(config_file=Path(__file__).parents[2] / "pyproject.toml")
    coverage.start()
    return coverage


def _save_coverage(coverage):
    if coverage:
        coverage.stop()
        coverage.save()


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
