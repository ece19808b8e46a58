"""Starts the warm server, and sends it runs of `pitfalls`."""

import atexit
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from tests.warm.relay.sitecustomize import run_in_server

RELAY_VARIABLES = "PYTHONPATH", "WARM_SOCKET", "WARM_PREFIX"
_HERE = Path(__file__).parent


def run(argv, cwd, env, stdin):
    """Like `subprocess.run`, for `pitfalls`."""
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        streams = given.fileno(), out.fileno(), err.fileno()
        exit_code = run_in_server(_start_server(), argv, str(cwd), env, streams)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(argv, exit_code, out.read(), err.read())


def make_relay_env():
    """The variables with which `pitfalls` is warm when another program starts it."""
    return {
        "PYTHONPATH": str(_HERE / "relay"),
        "WARM_SOCKET": _start_server(),
        "WARM_PREFIX": sys.prefix,
    }


@cache
def _start_server():
    """Start the server, and return the path of its socket."""
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    address = f"{folder.name}/socket"

    # The socket listens before the server starts, so that nobody has to wait for it to be ready.
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        descriptor = listener.fileno()
        command = [sys.executable, "-X", "utf8", "-P", _HERE / "server.py", str(descriptor)]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[descriptor])
    atexit.register(server.communicate)
    return address
