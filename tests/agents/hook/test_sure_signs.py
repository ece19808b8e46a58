"""After the start, a lesson is shown whole only on a sure sign, and once."""

import shutil

import pytest

from tests.agents.hook.events import HOSTS, Client

INDEX_RULE = "Create every index CONCURRENTLY."
FIX = "Install the zlib headers first."
SYMPTOM = "fatal error: zlib.h: No such file or directory"


@pytest.fixture(scope="module")
def template(template, tmp_path_factory):
    """Each test's `world` is a copy of this one."""
    world = template.copy_to(tmp_path_factory.mktemp("template"))
    world.write("db/001.sql", "create table t (id int);\n")
    world.write("web/a.ts", "")
    world.apply(
        {"key": "style.indent", "rule": "Indent with tabs."},
        {"key": "db.index", "rule": INDEX_RULE, "paths": ["db/**"]},
        {"key": "build.zlib", "rule": FIX, "symptom": "zlib.h: No such file"},
        {"key": "shell.grep", "rule": "Use -E on a Mac.", "symptom": "invalid option -- P"},
        {"key": "biz.saga", "rule": "Each service commits its own work.", "terms": ["saga"]},
    )
    return world


@pytest.fixture(params=HOSTS)
def client(request, world):
    client = Client(world, request.param)
    client.start()
    return client


@pytest.fixture
def claude(world):
    claude = Client(world, "claude")
    claude.start()
    return claude


def run(client, line, output="", code=0):
    """Send both events of a shell line, and return all that the model is told."""
    return client.shell(line).context + client.ran(line, code, output).context


def read(client, path, tool=None):
    call = {
        "tool_name": tool or ("read_file" if client.host == "gemini" else "Read"),
        "tool_input": {"path" if tool else "file_path": str(client.world.project / path)},
    }
    return client.send("PreToolUse", **call).context + client.send("PostToolUse", **call).context


def test_a_follow_up_loads_no_term_that_it_does_not_name(client):
    assert not client.prompt("ok, commit it").context
    assert "its own work" in client.prompt("draw the refund saga").context


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_reading_a_file_brings_its_lesson_once(world, host):
    client = Client(world, host)
    assert INDEX_RULE not in client.start()

    assert not read(client, "web/a.ts")
    assert INDEX_RULE in read(client, "db/001.sql")
    assert not read(client, "db/001.sql")
    assert INDEX_RULE not in client.edited("db/001.sql")


@pytest.mark.parametrize("line", ["cd db && sed -n 1,9p 001.sql", "cat db/*.sql", "rg table db"])
def test_reading_with_the_shell_brings_the_lesson_too(client, line):
    assert not run(client, "cat web/a.ts")
    assert INDEX_RULE in run(client, line)


def test_searching_a_folder_brings_its_lesson_but_searching_the_project_does_not(claude):
    assert not read(claude, ".", tool="Grep")
    assert INDEX_RULE in read(claude, "db", tool="Grep")


def test_a_conversation_that_starts_in_a_folder_gets_its_lesson(world):
    assert INDEX_RULE in Client(world, "codex", cwd=world.project / "db").start()
    assert INDEX_RULE not in Client(world, "codex", "two", cwd=world.project / "web").start()


def test_lessons_for_a_file_that_do_not_fit_are_named_and_come_with_the_next_read(world, claude):
    rules = [f"Rule {number}: {'mind this, ' * 25}END" for number in range(15)]
    world.apply(
        *({"key": f"web.r{n}", "rule": rule, "paths": ["web/**"]} for n, rule in enumerate(rules))
    )
    claude.prompt("go on")

    first = read(claude, "web/a.ts")

    assert len(first.encode()) <= 4 * 800
    assert all(f"r{number}" in first for number in range(15))
    assert (first + read(claude, "web/a.ts")).count("END") == 15


def test_a_symptom_brings_its_fix_once_whatever_the_exit_code(client):
    assert FIX in run(client, "make 2>&1 | tail -20", SYMPTOM)
    assert FIX not in run(client, "make", SYMPTOM, code=2)


@pytest.mark.parametrize(
    "line", ["cat build.log", "grep -r zlib . | head", "git log -3", "pitfalls show build.zlib"]
)
def test_a_symptom_that_is_only_displayed_brings_nothing(claude, line):
    assert not run(claude, line, SYMPTOM)


@pytest.mark.parametrize("line", ["echo $error; exit 1", "git push 2>&1 | tail -3"])
def test_a_line_that_does_more_than_display_files_brings_the_fix(claude, line):
    assert FIX in run(claude, line, SYMPTOM)


def test_the_complaint_of_a_program_that_only_searches_brings_its_fix(claude):
    assert "Use -E" in run(claude, "grep -P x a.txt", "grep: invalid option -- P", code=2)


def test_changes_reach_a_running_conversation_once(world, client):
    world.add("release.frozen", "Leave the release branch alone.", "--level", "constraint")
    world.add("env.demo-host", "Demos run on the host that is called cedar.", "--type", "fact")
    world.pitfalls("update", "style.indent", "--rule", "Indent with two spaces.")

    told = client.prompt("now add a header").context

    assert "release branch alone" in told
    assert "two spaces" in told
    assert "demo-host" in told
    assert "cedar" not in told
    assert not client.prompt("and a sidebar").context


def test_a_change_arrives_after_the_next_tool_call_even_if_it_restores_earlier_words(world, claude):
    for rule in "Indent with two spaces.", "Indent with tabs.":
        world.pitfalls("update", "style.indent", "--rule", rule)

        assert rule in run(claude, "ls")
        assert not run(claude, "ls")


def test_only_a_lesson_that_the_agent_has_read_is_said_to_have_ended(world, claude):
    read(claude, "db/001.sql")
    for key in "style.indent", "db.index", "biz.saga":
        world.pitfalls("retire", key, "--reason", "Over.")

    assert run(claude, "ls") == "[team-pitfalls] No longer in force: db.index, style.indent"


def test_a_sighting_and_the_agents_own_lesson_are_no_news(world, claude):
    world.add("style.indent", "--note", "Again.")
    world.add("style.quotes", "Use double quotes.")

    told = claude.ran("pitfalls add style.quotes 'Use double quotes.'").context

    assert "style." not in told + claude.prompt("use double quotes").context


def test_if_the_earlier_lessons_are_no_longer_kept_the_precheck_is_repeated(world, claude):
    shutil.rmtree(world.kb / ".pitfalls/editions")
    world.add("style.quotes", "Use double quotes.")

    told = run(claude, "ls")

    assert "with tabs" in told
    assert "double quotes" in told


def test_a_subagent_has_the_index_from_its_start_or_else_after_its_first_call(claude):
    assert "saga" in claude.send("SubagentStart", agent_id="one").context
    assert not claude.shell("ls", "PostToolUse", agent_id="one").context

    assert "saga" in claude.shell("ls", "PostToolUse", agent_id="two").context
    assert not claude.shell("ls", "PostToolUse", agent_id="two").context
