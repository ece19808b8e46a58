"""Run many `pitfalls` commands at once, and print their exit codes as JSON.

The argument is a JSON list of argument lists. Each command gets a process of its own, forked after
the imports so that they are paid for only once.
"""

import json
import multiprocessing
import os
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pkgutil import walk_packages

import team_pitfalls
from team_pitfalls.__main__ import main


def run_command(args, starting_line):
    sys.argv = ["pitfalls", *args]
    starting_line.wait(timeout=120)
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        main()


def run_at_once(commands):
    for module in walk_packages(team_pitfalls.__path__, "team_pitfalls."):
        import_module(module.name)

    context = multiprocessing.get_context("fork")
    starting_line = context.Barrier(len(commands))
    processes = []
    for args in commands:
        process = context.Process(target=run_command, args=(args, starting_line))
        process.start()
        processes.append(process)

    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


if __name__ == "__main__":
    commands = json.loads(sys.argv[1])
    print(json.dumps(run_at_once(commands)))
