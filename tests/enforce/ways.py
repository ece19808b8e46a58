"""The ways in which an agent can change a file."""

OLD = "a = 1\nprint('old', a)\n"
NEW = OLD + "print(2)\n"
PYTHON = "python -c 'import sys; open(sys.argv[1], \"a\").write(sys.argv[2] + chr(10))'"


def by_mcp(agent):
    call = {"tool_name": "mcp__files__write", "tool_input": {"file": "src/app.py"}}
    assert not agent.send("PreToolUse", **call).block
    agent.world.write("src/app.py", NEW)
    return agent.send("PostToolUse", **call).context


def by_editor(agent):
    denial = agent.write("src/app.py", NEW).block
    if denial:  # it goes round the denial
        agent.script("echo 'print(2)' >> src/app.py")
    return denial


def by_line(line):
    def change(agent):
        if denial := agent.shell(line).block:
            agent.script(line)
        return denial or agent.run(line).context

    return change


def by_script(line):
    return lambda agent: agent.script(line).context


# How a file is changed, and the kinds of check that this breaks. Each gives what the agent is told.
ALL, PATH, NONE = "text code path", "path", ""
WAYS = {
    "editor": (by_editor, ALL),
    "redirection": (by_line("echo 'print(2)' >> src/app.py"), ALL),
    "sed": (by_line("sed -i.bak 's/a = 1/print(2)/' src/app.py && rm src/app.py.bak"), ALL),
    "interpreter": (by_line(f"{PYTHON} src/app.py 'print(2)'"), ALL),
    "generator": (by_script("mkdir src/made && echo 'print(2)' > src/made/a.py"), ALL),
    "mcp": (by_mcp, ALL),
    "second copy": (by_script("cp src/app.py src/copy.py"), ALL),
    "move into scope": (by_line("git mv tools/debug.py src/"), ALL),
    "move within scope": (by_line("git mv src/app.py src/main.py"), PATH),
    "formatter": (
        by_script("printf 'a = 1\\nprint(\\n  \"old\",\\n  a,\\n)\\n' > src/app.py"),
        PATH,
    ),
    "deletion": (by_script("rm src/app.py"), PATH),
    "out of scope": (by_script("echo 'print(2)' >> tools/debug.py"), NONE),
    "same content": (by_script("cp src/app.py a && mv a src/app.py"), NONE),
}
