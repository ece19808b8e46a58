"""`make bench`: prints the tables of docs/benchmarks.md, and draws its chart."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import chart, extremes, launcher, relevance, shell, speed, watching

PARTS = {
    "speed": speed,
    "watching": watching,
    "launcher": launcher,
    "shell": shell,
    "extremes": extremes,
    "relevance": relevance,
}


def absolute(path):
    return Path(path).absolute()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--corpus", type=absolute, help="real lessons, and model-labelled tasks")
parser.add_argument("--against", type=absolute, help="another `pitfalls`, to time in the same run")
parser.add_argument("--only", choices=PARTS)
parser.add_argument("--chart", type=Path, default=".cache/speed.svg")
args = parser.parse_args()

for name in [args.only] if args.only else PARTS:
    if name == "relevance" and not args.corpus:
        print("Relevance needs labelled tasks: make bench CORPUS=DIR")
        continue
    with TemporaryDirectory() as scratch:
        head, *rows = PARTS[name].table(Path(scratch), args)
    lines = (f"| {' | '.join(map(str, row))} |" for row in [head, ["---"] * len(head), *rows])
    print(f"## {name.title()}\n", *lines, "", sep="\n", flush=True)
    if name == "speed":
        args.chart.parent.mkdir(exist_ok=True)
        args.chart.write_text(chart.bars({row[0]: float(row[2]) for row in rows}))
