"""`make fuzz`: compares the parser with bash and shfmt on new scripts, until the time is up."""

import random
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from team_pitfalls.checks.shell.script import read_shell
from tests.checks.shell.generator import generate_script
from tests.checks.shell.oracles import Bash, compare_with_shfmt

# What `mangle_script` puts into a script.
CHARACTERS = list("$(){}[]'\"`\\|&;<>#!=*\n\t\0 ")
OPERATORS = ["$(", "${", "$((", "((", "))", "<<", "<<-", "<(", "$'", "[[", "]]", ";;", "&&"]
KEYWORDS = [" if ", " then ", " fi ", " do ", " done ", " case ", " esac "]
RUNNERS = [" eval ", " xargs -I", " -c ", " sudo ", " find ", " -exec ", " parallel ", " ::: "]
OTHER_WORDS = [" printf ", " git ", " -", " cp ", "²"]
FRAGMENTS = [*CHARACTERS, *OPERATORS, "{1..99}", *KEYWORDS, *RUNNERS, *OTHER_WORDS]


def mangle_script(seed):
    """Return a generated script with parts deleted, replaced and repeated. Never run it."""
    rng = random.Random(seed)
    script = generate_script(seed, branching=True)
    for _ in range(rng.randint(1, 8)):
        start = rng.randrange(len(script) + 1)
        end = start + rng.randint(0, 12)
        repetition = script[start:end] * rng.choice([2, 2, 2, 30, 500])
        fragment = rng.choice(FRAGMENTS)
        replacement = rng.choice(["", fragment, repetition])
        script = script[:start] + replacement + script[end:]
    return script


def fuzz(minutes, bash):
    first_seed = time.time_ns()
    seed = first_seed
    deadline = time.monotonic() + 60 * minutes
    counts = Counter()
    slowest_seconds = 0
    while time.monotonic() < deadline:
        is_valid = bash.compare_commands(seed)
        if is_valid:
            counts["scripts run in bash"] += 1
        if bash.compare_passes(seed):
            counts["scripts run in bash"] += 1

        # shfmt accepts some scripts that bash refuses, such as nested here-documents with one
        # delimiter, so it gets only those that bash has accepted.
        if is_valid and shutil.which("shfmt") and compare_with_shfmt(generate_script(seed)):
            counts["parsed by shfmt"] += 1

        for _ in range(50):
            seed += 1
            start = time.process_time()
            read_shell(mangle_script(seed))
            slowest_seconds = max(slowest_seconds, time.process_time() - start)
            counts["mangled"] += 1
    print(f"From seed {first_seed}: {dict(counts)}. The slowest took {slowest_seconds:.2f} s.")


if __name__ == "__main__":
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    with TemporaryDirectory() as scratch:
        fuzz(minutes, Bash(Path(scratch)))
