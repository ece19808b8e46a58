import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.shell.pattern import parse_pattern
from team_pitfalls.shell.script import read_shell
from tests.shell.cases import read_cases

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


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("$(" * 5000, "nested too deeply"),
        ("eval " * 100 + "npm i", "nested too deeply"),
        ("a | " * 70_000 + "npm i", "too long"),
        ("a=x; " + "a=$a$a; " * 60, "too long"),
        ("echo " + "{a,b}" * 40, "too long"),
        ("ls\nfor x (a b) npm i\nls", "line 2 "),
        ("bash -c 'echo \"x'", "line 1 "),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_said(line, cause):
    assert cause in read_shell(line).unread


def test_the_lines_around_one_that_is_not_bash_are_read():
    assert fires(FORCE, "ls *(.) )\ngit push -f")
    assert fires(FORCE, "if git push -f; then\nfor x (a) b\nfi")


def test_a_command_after_very_many_pipes_is_seen():
    assert fires(FORCE, "a | " * 1200 + "git push -f")


@pytest.mark.parametrize(
    ("name", "count"), [("commands", 380), ("scripts", 1000), ("command-forms", 26)]
)
def test_each_case_is_judged_as_it_is_labelled(name, count):
    cases = read_cases(name)
    assert len(cases) == count
    assert [c for c in cases if fires(c["pattern"], c["command"]) != c["blocked"]] == []


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("git clean -f", "git clean -fd --dry-run", False),
        ("git clean -f", "git clean -fn", False),
        ("terraform apply", "terraform -chdir=infra apply", True),
        ("terraform apply", "terraform apply -refresh", True),
        ("terraform apply", "terraform apply -h", False),
        ("git clean -f", "git clean -f --dry-run --no-dry-run", True),
        ("git clean --dry-run", "git clean --dry-run", True),
        ("kubectl delete", "kubectl delete pod a --dry-run=client", False),
        ("kubectl delete", "kubectl delete pod a --dry-run=none", True),
        ("git commit", "git commit -n -m --help", True),
        ("psql", "psql -h localhost", True),
        ("docker run", "docker run -h name image", True),
        ("python", "python app.py --dry-run", True),
        ("npm run", "npm run deploy -- --help", True),
        ("git add .|-A", "git add -A", True),
        ("git add -A|.", "git add .", True),
        ("git add .|-A", "git add src", False),
        ("git push --force-with-lease", "git push --force", False),
        ("git commit --allow-empty", "git commit --all", False),
        ("git merge -X ours", "git merge -Xours topic", True),
        ("git merge -Xours", "git merge -Xours topic", True),
        ("git commit --no-verify|-n", "git commit -m '-n is bad'", False),
        ("git commit --no-verify|-n", "git commit -mnothing", False),
        ("git commit --no-verify|-n", "git -c a=b commit -anm Work", True),
        ("rm -rf", "rm -f -r a", True),
        ("rm -rf", "rm -- -rf", False),
        ("uv run pytest -x", "uv run --frozen pytest -x", True),
        ("python -m pip", "python -m pip install x", True),
        ("cargo publish", "cargo +nightly publish", True),
        ("docker compose down -v", "docker compose -f a.yml down -v", True),
        ("export AWS_PROFILE=prod", "export AWS_PROFILE=prod", True),
    ],
)
def test_options_are_told_from_values_and_previews(pattern, line, expected):
    assert fires(pattern, line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("PM=npm; $PM install", True),
        ("PM=npm $PM install", False),
        ("(PM=npm); $PM install", False),
        ("PM=npm; read PM; $PM install", False),
        ("PM=npm; bash -c '$PM install'", False),
        ("export PM=npm; bash -c '$PM install'", True),
        ("PM=npm bash -c '$PM install'", True),
        ("f() { local PM=npm; }; f; $PM install", False),
        ("f() { npm install; }; export -f f; bash -c f", True),
        ("npm() { echo no; }; npm install", False),
        ("npm() { echo no; }; command npm install", True),
        ("for pm in bun npm; do $pm install; done", True),
        ("sh -c '$1 install' sh npm", True),
        ("{npm,install}", True),
        ("$(which npm) install", True),
        ("echo install | xargs npm", True),
        ("echo 'npm install' > a.sh; ./a.sh", True),
        ("printf '#!/usr/bin/env python\\nnpm install' > a.py; ./a.py", False),
        ("trap 'npm install' EXIT", True),
        ("git rebase -x 'npm install' HEAD~1", True),
        ("npx -c 'npm install'", True),
        ("env -S'npm install'", True),
        ("script -qec 'npm install' /dev/null", True),
        ("npx npm@10 install", True),
        ("uv run -w npm install", False),
    ],
)
def test_what_the_line_itself_says_is_followed(line, expected):
    assert fires("npm install", line) == expected


@pytest.mark.parametrize(
    "wrapper",
    [
        *("builtin", "busybox", "caffeinate -t 60", "chrt 5", "command", "coproc", "corepack"),
        *("doas -u me", "env -u A B=1", "exec -a name", "flock -w 3 lock", "ionice -c 3"),
        *("nice -n 5", "nohup", "npx -p pkg", "setsid", "stdbuf -o L", "sudo -u me", "taskset 1"),
        *("/usr/bin/time -f %e", "timeout -s KILL 5", "xargs -n 1", "bundle exec", "pnpm exec"),
        *("pitfalls verify --kb kb --", "poetry run", "uv run --with x", "watch -n 1"),
        *("python3 -m", "python3.13t -u -X dev -m", "uv --directory a run --env-file .env", "uvx"),
        *(
            "uv tool run",
            "pipx run",
            "pipenv run",
            "pdm run",
            "hatch run",
            "conda run -n e",
            "bunx",
        ),
        *("npm exec --", "pnpm --filter web exec", "pnpm exec -c", "pnpm dlx", "yarn dlx"),
        *("mise exec node@22 --", "direnv exec .", "nix develop -c", "rustup run nightly"),
        *("git submodule foreach", "git bisect run", "runuser -u me --", "parallel -j4", "noglob"),
        *("script -q /dev/null", "gtimeout 5", "arch -x86_64", "xargs -J %", "repeat 3"),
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
