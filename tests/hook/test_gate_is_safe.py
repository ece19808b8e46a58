"""The gate never rules out what the judge would catch."""

import shlex

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from team_pitfalls.clients.event import BEFORE, Event
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.git.folders import Location
from team_pitfalls.hook.cues import rebuild_gate
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.projects import Projects
from team_pitfalls.hook.tools import ToolCall
from team_pitfalls.store.finding import find_kbs
from team_pitfalls.store.scope import find_scope
from tests.world import BLOCKS, path_check

# Each breaks a lesson: of this project, of its neighbour, or of a repository inside it.
OFFENCES = [
    *("npm install", "git push --force", "git push --forc", "git commit -m wip", "rm dist/a"),
    *("touch dist/a", "cp a dist", "sed -i s/a/b/ dist/a", "find dist -delete", "grm dist/a"),
    *("git checkout v1 -- dist", "env -Cdist rm a", "echo a > dist/a", "touch ../kb/references/a"),
    *("cat dist/secret", "wc < dist/secret", "head dist/s*"),
    *("cd ../blog && yarn", "env -C ../blog yarn", "cd inner && yarn", "env -Cinner yarn"),
    *("cd src && cd deep && yarn", "cd {root}/blog && yarn", "touch {root}/blog/frozen"),
    *("cd 'my blog' && yarn", "touch src/deep/frozen"),
]
# Ways to type a word that is `{0}{1}`, with what must come before the command.
SPELLINGS = [
    *(("", typed) for typed in ("{0}{1}", "'{0}'{1}", '{0}"{1}"', "{0}\\\n{1}", "{0}$'{1}'")),
    *(("", typed) for typed in ('{0}$"{1}"', "$(echo {0}){1}", "{0}`echo {1}`", "{0}$(:){1}")),
    ("", "$(printf %s {0} {1})"),
    ("", "$(echo -n {0}; echo {1})"),
    ("v={0}; ", "${{v}}{1}"),
    ("v={0}; ", '"$v"{1}'),
    ("v={1}; ", "{0}$v"),
    ("v={0}; w={1}; ", "$v$w"),
    ("v={0}; v+={1}; ", "$v"),
    ("v={0}{1}; ", "$v"),
    ("set -- {0}; ", "$1{1}"),
    ("e=; ", "{0}${{e}}{1}"),
    ("e=; ", "{0}${{e:-{1}}}"),
]
NESTINGS = [
    *("{line}", "ls; {line}", "( {line} )", "f() {{ {line}; }}; f", "eval {quoted}"),
    *("sudo sh -c {quoted}", "echo {quoted} | sh", "bash <<< {quoted}", "npx -c{quoted}"),
]


@st.composite
def lines(draw):
    words = draw(st.sampled_from(OFFENCES)).split(" ")
    at = draw(st.sampled_from(range(len(words))))
    before = ""
    if not set(words[at]) & set("&>'{"):
        cut = draw(st.integers(0, len(words[at])))
        halves = words[at][:cut], words[at][cut:]
        before, words[at] = (form.format(*halves) for form in draw(st.sampled_from(SPELLINGS)))
    line = before + " ".join(words)
    for form in draw(st.lists(st.sampled_from(NESTINGS), max_size=2)):
        line = form.format(line=line, quoted=shlex.quote(line))
    return line


@pytest.fixture
def guarded(world, monkeypatch):
    for pattern in "npm install", "git push --force":
        check = "--forbid-command", pattern, "--catches", pattern, "--allows", "ls"
        world.add(f"a.{pattern[:3]}", "No.", *check, *BLOCKS)
    world.add("a.title", "No.", "--require-message", "^fix", "--catches=a", "--allows=fix", *BLOCKS)
    world.add("a.dist", "No.", *path_check("dist/**", "dist/a"), *BLOCKS)
    world.write("dist/a", "")
    secret = "--forbid-tool", "read", "--matching", "^dist/secret$", "--catches", "read dist/secret"
    world.add("a.secret", "No.", *secret, "--allows", "read a", *BLOCKS)
    world.write("dist/secret", "")
    for folder in "blog", "shop/inner", "shop/src/deep", "shop/my blog":
        there = {"cwd": world.repo(folder)}
        check = "--forbid-command", "yarn", "--catches", "yarn", "--allows", "ls"
        world.add("b.yarn", "No.", *check, *BLOCKS, **there)
        world.add("b.frozen", "No.", *path_check("/frozen", "frozen"), *BLOCKS, **there)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    return world


@settings(max_examples=500)
@given(line=lines())
def test_what_the_judge_denies_the_gate_lets_in(guarded, line):
    event = Event(BEFORE, str(guarded.project))
    event.command = line.replace("{root}", str(guarded.root))
    scope = find_scope(event.cwd)
    location = Location(event.cwd)
    kbs = find_kbs(None, location)
    call = Call(CLIENTS["claude"], event, location, {}, kbs, is_duplicate_hook=False)
    gate = call.gate or rebuild_gate(scope, None)
    tool = ToolCall(call, Projects(call, scope, gate))
    tool.check()
    assume(tool.breaches or tool.explain_own_file_denial())
    assert gate.concerns(event)


def test_an_ordinary_line_is_ruled_out(guarded):
    event = Event(BEFORE, str(guarded.project))
    gate = rebuild_gate(find_scope(event.cwd), None)
    for event.command in (
        "git status && ls -la src",
        "cd dist && grep -rn TODO . 2>/dev/null | head -20",
        'echo "$CI" && cat "$PWD/README.md"',
        "python -m pytest -q tests/test_a.py 2>&1",
        "git diff $(git merge-base main HEAD) --stat",
    ):
        assert not gate.concerns(event), event.command
