import json
import shlex
from os.path import normpath
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.checks.kinds.evidence import required
from team_pitfalls.shell.pattern import parse_pattern
from team_pitfalls.shell.script import read_shell
from tests.world import BLOCKS, NPM

FORCE = "git push --force|-f"
RUNS = [
    "true && {line}",
    "{line} | cat",
    "( {line} ) > /dev/null 2>&1",
    "echo $( {line} )",
    "if true; then {line}; fi",
    "for x in 1; do {line}; done",
    "bash -c {quoted}",
    "sudo -u deploy env A=1 sh -ec {quoted}",
    "eval {quoted}",
    "echo x | xargs -n 1 sh -c {quoted}",
    "find . -exec sh -c {quoted} \\;",
    "timeout 5 bash -lc {quoted}",
]
MENTIONS = ["echo {quoted}", "git commit -m {quoted}", "grep -r {quoted} .", "X={quoted}"]


def fires(pattern, line):
    return any(
        parse_pattern(pattern).matches(command.words) for command in read_shell(line).commands
    )


def wrapped(line, forms):
    for form in forms:
        line = form.format(line=line, quoted=shlex.quote(line))
    return line


nestings = st.lists(st.sampled_from(RUNS), max_size=4)


@given(
    nestings, st.sampled_from(["git push -f", "git -C app push -uf origin", "git push a --force"])
)
def test_a_command_is_seen_through_any_nesting(forms, line):
    assert fires(FORCE, wrapped(line, forms))


@given(nestings, st.sampled_from(MENTIONS), nestings)
def test_a_mention_is_not_a_run_at_any_depth(inner, mention, outer):
    assert not fires(FORCE, wrapped("git push -f", [*inner, mention, *outer]))


@given(st.text(st.sampled_from(list("ab $(){}[]'\"`\\|&;<>#\n=-订")), max_size=40))
def test_any_line_can_be_read(line):
    assert not fires(FORCE, line)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git push --force-with-lease", False),
        ("git push # --force", False),
        ("git commit -m push -f", False),
        ("$GIT push -f", False),
        ("cat <<EOF\ngit push -f\nEOF", False),
        ("cat <<'EOF'\n$(git push -f)\nEOF", False),
        ("cat <<EOF\n$(git push -f)\nEOF", True),
        ("bash <<EOF\ngit push -f\nEOF", True),
        ("cat > a <<A; cat > b <<B\nx\nA\ny\nB\ngit push -f", True),
        ("cat <<A <<B\ngit push -f\nA\ngit push -f\nB", False),
        ("/usr/bin/git 'push' \\\n  \"--force\"", True),
        ("git push -f; echo 'unclosed", True),
    ],
)
def test_data_is_told_from_code(line, expected):
    assert fires(FORCE, line) == expected


def test_an_option_before_the_subcommand_may_or_may_not_take_a_value():
    assert fires("npm install", "npm --prefix web install")
    assert not fires("npm install", "npm --silent run install")


@pytest.mark.parametrize("piece", ["$(", "(", "eval ", "a|", "a|&", "a|\n", "b `>a"])
def test_an_absurd_line_ends_within_a_memory_limit(world, piece):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    limited = "sh", "-c", 'ulimit -v 1000000; pitfalls check --command "$0"'
    assert "No check fired" in world.run(*limited, piece * 20_000).err


def test_a_command_after_very_many_pipes_is_seen():
    assert fires(FORCE, "a | " * 1200 + "git push -f")


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("echo X=1 > .env", [".env"]),
        ("cd app && date | tee -a a.log b.log", ["app/a.log", "app/b.log"]),
        ("sed -i 's/a/b/' x.py", ["x.py"]),
        ("rm -rf dist", ["dist"]),
        ("mv a b", ["a", "b"]),
        ("cp a b", ["b"]),
        ("sed 's/a/b/' x.py; grep .env README.md 2>&1 >/dev/null", []),
    ],
)
def test_the_files_that_a_line_writes(line, paths):
    assert sorted(normpath(write.path) for write in read_shell(line).writes) == paths


@pytest.mark.parametrize(
    ("line", "proved"),
    [
        ("make check", True),
        ("cd . && make check && echo ok", True),
        ("make check || true", False),
        ("make check | tail", False),
        ("make check; echo done", False),
        ("make check &", False),
        ("! make check", False),
    ],
)
def test_what_a_zero_exit_proves(line, proved):
    assert (required("make check") <= read_shell(line).proves) == proved


def test_lines_labelled_by_running_them_in_bash():
    lines = (Path(__file__).parent / "cases/commands.jsonl").read_text().splitlines()
    cases = list(map(json.loads, lines))
    assert len(cases) == 380
    assert [c for c in cases if fires(c["pattern"], c["command"]) != c["blocked"]] == []


@pytest.mark.parametrize(
    "wrapper",
    [
        *("builtin", "busybox", "caffeinate -t 60", "chrt 5", "command", "coproc", "corepack"),
        *("doas -u me", "env -u A B=1", "exec -a name", "flock -w 3 lock", "ionice -c 3"),
        *("nice -n 5", "nohup", "npx -p pkg", "setsid", "stdbuf -o L", "sudo -u me", "taskset 1"),
        *("/usr/bin/time -f %e", "timeout -s KILL 5", "xargs -n 1", "bundle exec", "pnpm exec"),
        *("pitfalls verify --kb kb --", "poetry run", "uv run --with x", "watch -n 1"),
        "python3 -m",
    ],
)
def test_a_command_is_seen_behind_each_wrapper(wrapper):
    assert fires("npm install", f"{wrapper} npm install")
    assert not fires("npm install", f"{wrapper} echo npm install")


@pytest.mark.parametrize(
    "line", ["command -v npm install", "sudo -l npm install", "bash -n -c 'npm install'"]
)
def test_a_wrapper_that_only_looks_runs_nothing(line):
    assert not fires("npm install", line)
