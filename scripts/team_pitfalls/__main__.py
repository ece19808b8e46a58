"""The entry point, which sends a hook on its way before click can load."""

import gc
import os
import sys


def main() -> None:
    """Run the command line."""
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments and file names are UTF-8, whatever the locale says.
        python = [sys.executable, "-X", "utf8", "-P", "-m", "team_pitfalls"]
        os.execv(sys.executable, python + sys.argv[1:])
    gc.set_threshold(100_000)  # a run is short, and makes many lessons but no cycles
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from team_pitfalls.hook.gate import run as hook

        hook.run(sys.argv[2:])
    else:
        from team_pitfalls.commands import cli

        cli.run()


if __name__ == "__main__":
    main()
