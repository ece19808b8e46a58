"""Constraints and files that several files of hook tests start from."""

from tests.world import BLOCKS, path_check

FORCE_PUSH_RULE = "🛑 不要强制推送; use --force-with-lease."
NO_PRINTS = "--forbid-code", "print($$$)", "--lang", "python", "--catches=print()", "--allows=a"
NINE_LINES = "".join(f"line{number} = 1\n" for number in range(9))


def forbid_force_push_and_build_output(world):
    """Add `git.force` for every repository, and `build.dist` for dist/ and .env in the project."""
    pattern = "--forbid-command", "git push --force|-f"
    examples = "--catches", "git push -f", "--allows", "git push"
    world.add("git.force", FORCE_PUSH_RULE, "--general", *pattern, *examples, *BLOCKS)

    paths = *path_check("dist/**", "dist/a"), "--forbid-path", ".env"
    world.add("build.dist", "Edit src.", *paths, *BLOCKS)


def forbid_prints_and_frozen_files(world):
    """Add `py.print` against calls of print, and `gen.frozen` against changes in frozen/."""
    world.add("py.print", "Do not print.", *NO_PRINTS, *BLOCKS)
    world.add("gen.frozen", "Leave it.", *path_check("frozen/**", "frozen/a"), *BLOCKS)


def set_up_watched_project(world):
    """Forbid prints and changes in frozen/, and commit a.py and frozen/data with nine lines each.

    Reviews are turned off, so that only a broken constraint blocks the agent's stop.
    """
    forbid_prints_and_frozen_files(world)
    world.write("pitfalls.toml", "review = 'off'\n", world.kb)
    world.write("a.py", NINE_LINES)
    world.write("frozen/data", NINE_LINES)
    world.commit()
