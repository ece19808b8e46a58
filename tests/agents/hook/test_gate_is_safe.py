"""The gate, the hook's quick first look, never skips a line that the full checks would deny.

The shell lines here are only judged. None of them is run.
"""

import os
import shlex
from unittest import mock

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from team_pitfalls.agents.clients.event import BEFORE, Event
from team_pitfalls.agents.clients.table import CLIENTS
from team_pitfalls.agents.hook.cues import rebuild_gate
from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.projects import Projects
from team_pitfalls.agents.hook.tools import ToolCall
from team_pitfalls.knowledge.layers.finding import find_kbs
from team_pitfalls.knowledge.layers.scope import find_scope
from tests.agents.hook.events import Client
from tests.world import BLOCKS, path_check

FORBIDDEN_LINES = [
    # These run a forbidden command.
    "npm install",
    "git push --force",
    "git push --forc",
    "git commit -m wip",
    # These change a protected file.
    "rm dist/a",
    "touch dist/a",
    "cp a dist",
    "sed -i s/a/b/ dist/a",
    "find dist -delete",
    "grm dist/a",
    "git checkout v1 -- dist",
    "env -Cdist rm a",
    "echo a > dist/a",
    "touch ../kb/references/a",
    # These read a secret.
    "cat dist/secret",
    "wc < dist/secret",
    "head dist/s*",
    # These break a lesson of a repository beside the project, or inside it.
    "cd ../blog && yarn",
    "env -C ../blog yarn",
    "cd inner && yarn",
    "env -Cinner yarn",
    "cd src && cd deep && yarn",
    "cd {root}/blog && yarn",
    "touch {root}/blog/frozen",
    "cd 'my blog' && yarn",
    "touch src/deep/frozen",
]
# Ways to type a word whose halves are {0} and {1}. Each row has what must come before the
# command, and then the word as it is typed.
SPELLINGS = [
    ("", "{0}{1}"),
    ("", "'{0}'{1}"),
    ("", '{0}"{1}"'),
    ("", "{0}\\\n{1}"),
    ("", "{0}$'{1}'"),
    ("", '{0}$"{1}"'),
    ("", "$(echo {0}){1}"),
    ("", "{0}`echo {1}`"),
    ("", "{0}$(:){1}"),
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
# Ways to run a line from within another.
WRAPPERS = [
    "{line}",
    "ls; {line}",
    "( {line} )",
    "f() {{ {line}; }}; f",
    "eval {quoted}",
    "sudo sh -c {quoted}",
    "echo {quoted} | sh",
    "bash <<< {quoted}",
    "npx -c{quoted}",
]


@st.composite
def disguised_lines(draw):
    """Draw a forbidden line, respell one of its words, and wrap the line up to twice.

    For example, `npm install` may become `( v=np; ${v}m install )`.
    """
    words = draw(st.sampled_from(FORBIDDEN_LINES)).split(" ")
    index = draw(st.sampled_from(range(len(words))))
    word = words[index]

    prefix = ""
    is_plain_word = set(word).isdisjoint("&>'{")
    if is_plain_word:
        cut = draw(st.integers(0, len(word)))
        prefix_form, word_form = draw(st.sampled_from(SPELLINGS))
        prefix = prefix_form.format(word[:cut], word[cut:])
        words[index] = word_form.format(word[:cut], word[cut:])
    line = prefix + " ".join(words)

    for wrapper in draw(st.lists(st.sampled_from(WRAPPERS), max_size=2)):
        line = wrapper.format(line=line, quoted=shlex.quote(line))
    return line


def command_check(command):
    return "--forbid-command", command, "--catches", command, "--allows", "ls"


@pytest.fixture(scope="module")
def guarded_world(template, tmp_path_factory):
    """A world with a lesson against each forbidden line. This process takes its environment."""
    world = template.copy_to(tmp_path_factory.mktemp("guarded"))
    world.add("a.npm", "No.", *command_check("npm install"), *BLOCKS)
    world.add("a.git", "No.", *command_check("git push --force"), *BLOCKS)
    world.add("a.title", "No.", "--require-message", "^fix", "--catches=a", "--allows=fix", *BLOCKS)

    world.add("a.dist", "No.", *path_check("dist/**", "dist/a"), *BLOCKS)
    world.write("dist/a", "")

    read_check = "--forbid-tool", "read", "--matching", "^dist/secret$"
    examples = "--catches", "read dist/secret", "--allows", "read a"
    world.add("a.secret", "No.", *read_check, *examples, *BLOCKS)
    world.write("dist/secret", "")

    for folder in "blog", "shop/inner", "shop/src/deep", "shop/my blog":
        repository = world.repo(folder)
        world.add("b.yarn", "No.", *command_check("yarn"), *BLOCKS, cwd=repository)
        world.add("b.frozen", "No.", *path_check("/frozen", "frozen"), *BLOCKS, cwd=repository)

    with mock.patch.dict(os.environ, world.env):
        yield world


@settings(max_examples=500)
@given(line=disguised_lines())
def test_the_gate_never_skips_a_line_that_the_full_checks_deny(guarded_world, line):
    event = Event(BEFORE, str(guarded_world.project))
    event.command = line.replace("{root}", str(guarded_world.root))
    scope = find_scope(event.cwd)
    kbs = find_kbs(None, event.cwd)
    call = Call(CLIENTS["claude"], event, {}, kbs)
    gate = call.gate or rebuild_gate(scope, None)

    tool_call = ToolCall(call, Projects(call, scope, gate))
    tool_call.check()
    assume(tool_call.breaches or tool_call.explain_own_file_denial())

    assert gate.concerns(event)


@pytest.mark.parametrize(
    "line",
    [
        pytest.param("npx -c'cat dist/secret'", id="a reader joined to an option"),
        pytest.param("v=deep; cd src && cd $v && yarn", id="a folder named before its parent"),
    ],
)
def test_a_line_is_still_denied_once_the_gate_is_saved(guarded_world, line):
    claude = Client(guarded_world, "claude")
    # With no saved gate, the hook runs the full checks. This call saves one.
    claude.shell("ls")

    assert claude.shell(line).block


def test_the_gate_skips_ordinary_lines(guarded_world):
    event = Event(BEFORE, str(guarded_world.project))
    gate = rebuild_gate(find_scope(event.cwd), None)
    ordinary_lines = [
        "git status && ls -la src",
        "cd dist && grep -rn TODO . 2>/dev/null | head -20",
        'echo "$CI" && cat "$PWD/README.md"',
        "python -m pytest -q tests/test_a.py 2>&1",
        "grep -rn TODO . src && find . -name a",
        "git diff $(git merge-base main HEAD) --stat",
    ]

    for line in ordinary_lines:
        event.command = line
        assert not gate.concerns(event), line
