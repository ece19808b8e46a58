"""Lessons, a hook and a remote that the tests of Git's hooks share."""

from tests.world import BLOCKS

GITMOJI = "--require-message", r"^(:\w+:|\p{So})", "--catches", "Fix it", "--allows", "🐛 Fix it"
# A project's own hook. It logs its name and its input in ~/ran, and fails if ~/veto exists.
OWN_HOOK = '#!/bin/sh\necho "$(basename "$0") $(cat)" >> "$HOME/ran"\ntest ! -e "$HOME/veto"\n'


def add_remote(world):
    remote = world.root / "shop.git"
    world.git("init", "-q", "--bare", remote)
    world.git("remote", "add", "origin", remote)


def require_before_push(world, push, required):
    check = "--before", push, "--require", required
    examples = "--catches", push, "--allows", "git pull"
    world.add("ci.check", "Check first.", *check, *examples, *BLOCKS)
