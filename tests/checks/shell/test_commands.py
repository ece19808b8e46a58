"""Which commands a bash line runs, and whether a pattern matches them. No line here is run."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.checks.shell.pattern import parse_pattern
from team_pitfalls.checks.shell.script import read_shell
from tests.checks.shell.cases import read_cases

FORCE_PUSH = "git push --force|-f"
# Templates that run a line, and templates that only mention it.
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
NESTINGS = st.lists(st.sampled_from(RUNS), max_size=4)
FORCE_PUSHES = st.sampled_from(["git push -f", "git -C app push -uf origin", "git push a --force"])
AWKWARD_CHARACTERS = st.sampled_from(list("ab $(){}[]'\"`\\|&;<>#\n=-订"))


def matches(pattern, line):
    """Return whether the line runs a command that the pattern matches."""
    parsed_pattern = parse_pattern(pattern)
    return any(parsed_pattern.matches(command.words) for command in read_shell(line).commands)


def wrap(line, templates):
    """Put the line into each template in turn, the innermost first."""
    for template in templates:
        line = template.format(line=line, quoted=shlex.quote(line))
    return line


@given(NESTINGS, FORCE_PUSHES)
def test_a_command_is_seen_through_any_nesting(templates, line):
    assert matches(FORCE_PUSH, wrap(line, templates))


@given(NESTINGS, st.sampled_from(MENTIONS), NESTINGS)
def test_a_command_that_is_only_mentioned_does_not_match_at_any_depth(inner, mention, outer):
    line = wrap("git push -f", [*inner, mention, *outer])

    assert not matches(FORCE_PUSH, line)


@given(st.text(AWKWARD_CHARACTERS, max_size=40))
def test_any_line_is_read_without_a_crash(line):
    assert not matches(FORCE_PUSH, line)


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
def test_comments_quotes_and_here_documents_match_only_where_bash_would_run_them(line, expected):
    assert matches(FORCE_PUSH, line) == expected


def test_an_option_before_the_subcommand_may_or_may_not_take_a_value():
    assert matches("npm install", "npm --prefix web install")
    assert not matches("npm install", "npm --silent run install")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        pytest.param("$(" * 5000, "nested too deeply", id="nested substitutions"),
        pytest.param("eval " * 100 + "npm i", "nested too deeply", id="nested evals"),
        pytest.param("a | " * 70_000 + "npm i", "too long", id="a huge pipeline"),
        pytest.param("a=x; " + "a=$a$a; " * 60, "too long", id="a variable that keeps doubling"),
        pytest.param("echo " + "{a,b}" * 40, "too long", id="braces that keep doubling"),
        pytest.param("ls\nfor x (a b) npm i\nls", "line 2 ", id="zsh syntax"),
        pytest.param("bash -c 'echo \"x'", "line 1 ", id="an open quote in a nested shell"),
    ],
)
def test_a_line_that_cannot_be_read_is_reported_with_the_cause(line, cause):
    assert cause in read_shell(line).unread


def test_the_lines_around_one_that_is_not_bash_are_read():
    assert matches(FORCE_PUSH, "ls *(.) )\ngit push -f")
    assert matches(FORCE_PUSH, "if git push -f; then\nfor x (a) b\nfi")


def test_a_command_after_very_many_pipes_is_seen():
    assert matches(FORCE_PUSH, "a | " * 1200 + "git push -f")


@pytest.mark.parametrize(
    ("case_file", "count"), [("commands", 380), ("scripts", 1000), ("command-forms", 26)]
)
def test_each_recorded_case_matches_as_it_is_labelled(case_file, count):
    cases = read_cases(case_file)
    assert len(cases) == count

    misjudged = []
    for case in cases:
        if matches(case["pattern"], case["command"]) != case["blocked"]:
            misjudged.append(case)
    assert misjudged == []


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        # A dry run or a request for help does not match, unless the pattern asks for one.
        ("git clean -f", "git clean -fd --dry-run", False),
        ("git clean -f", "git clean -fn", False),
        ("terraform apply", "terraform -chdir=infra apply", True),
        ("terraform apply", "terraform apply -refresh", True),
        ("terraform apply", "terraform apply -h", False),
        ("git clean -f", "git clean -f --dry-run --no-dry-run", True),
        ("git clean --dry-run", "git clean --dry-run", True),
        ("kubectl delete", "kubectl delete pod a --dry-run=client", False),
        ("kubectl delete", "kubectl delete pod a --dry-run=none", True),
        # These only look like a dry run or a request for help.
        ("git commit", "git commit -n -m --help", True),
        ("psql", "psql -h localhost", True),
        ("docker run", "docker run -h name image", True),
        ("python", "python app.py --dry-run", True),
        ("npm run", "npm run deploy -- --help", True),
        # A pattern can give alternatives.
        ("git add .|-A", "git add -A", True),
        ("git add -A|.", "git add .", True),
        ("git add .|-A", "git add src", False),
        # A shorter option does not match a longer one that starts with it.
        ("git push --force-with-lease", "git push --force", False),
        ("git commit --allow-empty", "git commit --all", False),
        # Short options can be grouped or joined to a value, and a value is not an option.
        ("git merge -X ours", "git merge -Xours topic", True),
        ("git merge -Xours", "git merge -Xours topic", True),
        ("git commit --no-verify|-n", "git commit -m '-n is bad'", False),
        ("git commit --no-verify|-n", "git commit -mnothing", False),
        ("git commit --no-verify|-n", "git -c a=b commit -anm Work", True),
        ("rm -rf", "rm -f -r a", True),
        ("rm -rf", "rm -- -rf", False),
        # Other words can come between those of the pattern.
        ("uv run pytest -x", "uv run --frozen pytest -x", True),
        ("python -m pip", "python -m pip install x", True),
        ("cargo publish", "cargo +nightly publish", True),
        ("docker compose down -v", "docker compose -f a.yml down -v", True),
        # A builtin matches like any other command.
        ("export AWS_PROFILE=prod", "export AWS_PROFILE=prod", True),
    ],
)
def test_a_pattern_tells_options_from_values_and_real_runs_from_dry_runs(pattern, line, expected):
    assert matches(pattern, line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        # A variable counts only where bash would have it set.
        ("PM=npm; $PM install", True),
        ("PM=npm $PM install", False),
        ("(PM=npm); $PM install", False),
        ("PM=npm; read PM; $PM install", False),
        ("PM=npm; bash -c '$PM install'", False),
        ("export PM=npm; bash -c '$PM install'", True),
        ("PM=npm bash -c '$PM install'", True),
        ("f() { local PM=npm; }; f; $PM install", False),
        # Functions can run a command, or hide one.
        ("f() { npm install; }; export -f f; bash -c f", True),
        ("npm() { echo no; }; npm install", False),
        ("npm() { echo no; }; command npm install", True),
        # The command's words are put together by the line.
        ("for pm in bun npm; do $pm install; done", True),
        ("sh -c '$1 install' sh npm", True),
        ("{npm,install}", True),
        ("$(which npm) install", True),
        ("echo install | xargs npm", True),
        # The line writes a script and runs it.
        ("echo 'npm install' > a.sh; ./a.sh", True),
        ("printf '#!/usr/bin/env python\\nnpm install' > a.py; ./a.py", False),
        # Another command is given code, or a package, to run.
        ("trap 'npm install' EXIT", True),
        ("git rebase -x 'npm install' HEAD~1", True),
        ("npx -c 'npm install'", True),
        ("env -S'npm install'", True),
        ("script -qec 'npm install' /dev/null", True),
        ("npx npm@10 install", True),
        ("uv run -w npm install", False),
    ],
)
def test_variables_functions_and_scripts_that_the_line_defines_are_followed(line, expected):
    assert matches("npm install", line) == expected


WRAPPERS = [
    "builtin",
    "busybox",
    "caffeinate -t 60",
    "chrt 5",
    "command",
    "coproc",
    "corepack",
    "doas -u me",
    "env -u A B=1",
    "exec -a name",
    "flock -w 3 lock",
    "ionice -c 3",
    "nice -n 5",
    "nohup",
    "npx -p pkg",
    "setsid",
    "stdbuf -o L",
    "sudo -u me",
    "taskset 1",
    "/usr/bin/time -f %e",
    "timeout -s KILL 5",
    "xargs -n 1",
    "bundle exec",
    "pnpm exec",
    "pitfalls verify --kb kb --",
    "poetry run",
    "uv run --with x",
    "watch -n 1",
    "python3 -m",
    "python3.13t -u -X dev -m",
    "uv --directory a run --env-file .env",
    "uvx",
    "uv tool run",
    "pipx run",
    "pipenv run",
    "pdm run",
    "hatch run",
    "conda run -n e",
    "bunx",
    "npm exec --",
    "pnpm --filter web exec",
    "pnpm exec -c",
    "pnpm dlx",
    "yarn dlx",
    "mise exec node@22 --",
    "direnv exec .",
    "nix develop -c",
    "rustup run nightly",
    "git submodule foreach",
    "git bisect run",
    "runuser -u me --",
    "parallel -j4",
    "noglob",
    "script -q /dev/null",
    "gtimeout 5",
    "arch -x86_64",
    "xargs -J %",
    "repeat 3",
]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_command_is_seen_behind_each_wrapper(wrapper):
    assert matches("npm install", f"{wrapper} npm install")
    assert not matches("npm install", f"{wrapper} echo npm install")


@pytest.mark.parametrize(
    "line", ["command -v npm install", "sudo -l npm install", "bash -n -c 'npm install'"]
)
def test_a_wrapper_that_only_inspects_a_command_does_not_match(line):
    assert not matches("npm install", line)
