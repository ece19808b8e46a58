"""The entry point, which runs a hook without loading click."""

import gc
import os
import sys

TYPE_CHECKING = False  # Importing typing would add about 4 ms to every hook.
if TYPE_CHECKING:
    from team_pitfalls.agents.clients.event import Reply
    from team_pitfalls.agents.hook.gate.call import Call
    from team_pitfalls.agents.hook.own_command import Request
    from team_pitfalls.checks.shell.command import Words


def main() -> None:
    """Run the command line."""
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments and file names are UTF-8, whatever the locale says.
        python = [sys.executable, "-X", "utf8", "-P", "-m", "team_pitfalls"]
        os.execv(sys.executable, python + sys.argv[1:])
    gc.set_threshold(100_000)  # A run is short, and makes many objects but few cycles.
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]

    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from team_pitfalls.agents.hook.gate.run import run

        run(sys.argv[2:], _decide)
    else:
        from team_pitfalls.commands import cli

        try:
            cli.run()
        finally:
            gc.freeze()  # Otherwise Python searches all objects for cycles, only to exit.


def _decide(call: "Call") -> "Reply":
    from team_pitfalls.agents.hook.replies import decide

    return decide(call, _read_request)


def _read_request(words: "Words") -> "Request | None":
    from team_pitfalls.commands.requests import read_request

    return read_request(words)


if __name__ == "__main__":
    main()
