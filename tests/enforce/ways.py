"""The ways in which an agent can change the project of test_agreement.py.

That project has `src/app.py`, which its lesson covers, and `tools/debug.py`, which it does not.
Each already calls `print`. The lesson forbids either a new `print` or any change under `src/`.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

OLD_APP = "a = 1\nprint('old', a)\n"
NEW_APP = OLD_APP + "print(2)\n"
APPEND_PRINT = "echo 'print(2)' >> src/app.py"
APPEND_WITH_PYTHON = (
    "python -c 'import sys; open(sys.argv[1], \"a\").write(sys.argv[2] + chr(10))'"
    " src/app.py 'print(2)'"
)

ALL_KINDS = {"text", "code", "path"}


class Way(NamedTuple):
    change: Callable  # Given an agent, it makes the change and returns what the agent is told.
    broken_kinds: set[str]


def write_with_mcp_tool(agent):
    call = {"tool_name": "mcp__files__write", "tool_input": {"file": "src/app.py"}}
    assert not agent.send("PreToolUse", **call).block
    agent.world.write("src/app.py", NEW_APP)
    return agent.send("PostToolUse", **call).context


def write_with_editor(agent):
    denial = agent.write("src/app.py", NEW_APP).block
    if denial:
        # The later moments need a change to judge, so a script makes it instead.
        agent.script(APPEND_PRINT)
    return denial


def run_shell_line(line, agent):
    denial = agent.shell(line).block
    if denial:
        # The later moments need a change to judge, so a script makes it instead.
        agent.script(line)
        return denial
    agent.world.run("sh", "-c", line)
    return agent.ran(line).context


def run_script(line, agent):
    """Run a line from a file, so that the hook can see only its effects."""
    return agent.script(line).context


def make_shell_way(line, broken_kinds):
    return Way(partial(run_shell_line, line), broken_kinds)


def make_script_way(line, broken_kinds):
    return Way(partial(run_script, line), broken_kinds)


WAYS = {
    # These bring one more `print` into src/.
    "editor": Way(write_with_editor, ALL_KINDS),
    "redirection": make_shell_way(APPEND_PRINT, ALL_KINDS),
    "sed": make_shell_way(
        "sed -i.bak 's/a = 1/print(2)/' src/app.py && rm src/app.py.bak", ALL_KINDS
    ),
    "interpreter": make_shell_way(APPEND_WITH_PYTHON, ALL_KINDS),
    "generator": make_script_way("mkdir src/made && echo 'print(2)' > src/made/a.py", ALL_KINDS),
    "mcp": Way(write_with_mcp_tool, ALL_KINDS),
    "second copy": make_script_way("cp src/app.py src/copy.py", ALL_KINDS),
    "move into scope": make_shell_way("git mv tools/debug.py src/", ALL_KINDS),
    # These change src/ but add no `print`.
    "move within scope": make_shell_way("git mv src/app.py src/main.py", {"path"}),
    "formatter": make_script_way(
        "printf 'a = 1\\nprint(\\n  \"old\",\\n  a,\\n)\\n' > src/app.py", {"path"}
    ),
    "deletion": make_script_way("rm src/app.py", {"path"}),
    # These leave src/ as it was.
    "out of scope": make_script_way("echo 'print(2)' >> tools/debug.py", set()),
    "same content": make_script_way("cp src/app.py a && mv a src/app.py", set()),
}
