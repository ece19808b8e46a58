"""`make fuzz`: new seeds against bash and shfmt, and mangled scripts, until the time is up."""

import random
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from team_pitfalls.shell.script import read_shell
from tests.shell import generator
from tests.shell.oracles import Bash, compare_with_shfmt

PIECES = [
    *"$(){}[]'\"`\\|&;<>#!=*\n\t\0 ",
    *("$(", "${", "$((", "((", "))", "<<", "<<-", "<(", "$'", "[[", "]]", ";;", "&&", "{1..99}"),
    *(
        " if ",
        " then ",
        " fi ",
        " do ",
        " done ",
        " case ",
        " esac ",
        " eval ",
        " xargs -I",
        " -c ",
    ),
    *(" sudo ", " find ", " -exec ", " parallel ", " ::: ", " printf ", " git ", " -", " cp ", "²"),
]


def mangled(seed):
    """A generated script with pieces put in, taken out and repeated. It is never run."""
    chance = random.Random(seed)
    text = generator.script(seed, branching=True)
    for _ in range(chance.randint(1, 8)):
        start = chance.randrange(len(text) + 1)
        end = start + chance.randint(0, 12)
        repeated = text[start:end] * chance.choice([2, 2, 2, 30, 500])
        text = text[:start] + chance.choice(["", chance.choice(PIECES), repeated]) + text[end:]
    return text


def fuzz(minutes, bash):
    seed = first = time.time_ns()
    deadline = time.monotonic() + 60 * minutes
    counts = Counter()
    slowest = 0
    while time.monotonic() < deadline:
        is_valid = bash.compare_commands(seed)
        counts["scripts run in bash"] += is_valid + bash.compare_passes(seed)
        # shfmt takes some that bash refuses, such as nested here-documents with one delimiter.
        if is_valid and shutil.which("shfmt"):
            counts["parsed by shfmt"] += compare_with_shfmt(generator.script(seed))
        for _ in range(50):
            seed += 1
            start = time.process_time()
            read_shell(mangled(seed))
            slowest = max(slowest, time.process_time() - start)
            counts["mangled"] += 1
    print(f"From seed {first}: {dict(counts)}. The slowest took {slowest:.2f} s.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        fuzz(float(sys.argv[1]) if sys.argv[1:] else 10, Bash(Path(scratch)))
