"""The files that a release wrote, taken out of one world and put into another."""

import re
from pathlib import Path

from tests.world import BIN

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/contract.json"))
# Where each folder of a frozen release belongs. Git would not store some under their own names.
PLACES = {
    "kb": ("kb", ["pitfalls.toml", "references/**/*.md"]),
    "project": ("shop", ["SESSION-HANDOFF.md", "gotchas.md"]),
    "git": ("shop/.git", ["config", "hooks/*"]),
    "config": ("home/.config", ["**/*.json"]),
    "claude": ("home/.claude", ["*.json"]),
    "codex": ("home/.codex", ["*.json", "rules/*"]),
    "gemini": ("home/.gemini", ["*.json", "policies/*"]),
}


def _paths_of_this_machine(world):
    return {"@PROGRAM@": str(world.program or BIN / "pitfalls"), "@ROOT@": str(world.root)}


def freeze(world, release):
    for name, (place, patterns) in PLACES.items():
        files = [file for pattern in patterns for file in (world.root / place).glob(pattern)]
        for file in files:
            if file.suffix == ".sample":
                continue
            text = file.read_text()
            for mark, path in _paths_of_this_machine(world).items():
                text = text.replace(path, mark)
            world.write(file.relative_to(world.root / place), text, release / name)


def thaw(release, world):
    for name, (place, _) in PLACES.items():
        for file in filter(Path.is_file, (release / name).rglob("*")):
            text = file.read_text()
            for mark, path in _paths_of_this_machine(world).items():
                text = text.replace(mark, path)
            copy = world.write(file.relative_to(release / name), text, world.root / place)
            if text.startswith("#!"):
                copy.chmod(0o755)


def flags_of(world, verb):
    shown = world.pitfalls(*verb.split(), "--help").out
    return sorted(set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", shown)))
