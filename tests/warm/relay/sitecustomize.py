"""Passes a run of `pitfalls` to tests/warm/server.py.

With this folder on PYTHONPATH, Python imports this file as it starts. So when a shell, Git or
`doctor` starts the installed script, the run is passed on before the script imports anything.
Importing `socket` and `json` would double the time that takes, hence `_socket` and `marshal`.
"""

import _socket
import marshal
import os
import struct
import sys

KILLED = -9


def run_in_server(address, argv, cwd, env, streams):
    """Run the command on three open file descriptors, and return its exit code."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(address)
        rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("3i", *streams))
        connection.sendmsg([b"."], [rights])
        connection.sendall(marshal.dumps((argv, cwd, env)))
        connection.shutdown(_socket.SHUT_WR)
        exit_code = connection.recv(16)
        connection.recv(1)  # Wait until the fork has ended, and so has let go of its locks.
    finally:
        connection.close()
    return int(exit_code) if exit_code else KILLED


def _is_our_script():
    """Whether this is `pitfalls` in the tests' own environment, and not another release."""
    is_pitfalls = os.path.basename(sys.argv[0]) == "pitfalls"
    return is_pitfalls and sys.prefix == os.environ.get("WARM_PREFIX")


if _is_our_script():
    try:
        address = os.environ["WARM_SOCKET"]
        os._exit(run_in_server(address, sys.argv, os.getcwd(), dict(os.environ), (0, 1, 2)))
    except OSError:
        # Python would ignore the error, and go on to run the command a second time.
        sys.excepthook(*sys.exc_info())
        os._exit(70)
