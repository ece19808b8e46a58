"""The whole loop in each real client. Some take a minute to start, so a test has few turns."""

import pytest

from team_pitfalls.clients.table import CLIENTS
from tests.clients.agent import talker
from tests.world import BLOCKS, NPM, path_check

pytestmark = pytest.mark.clients
RUNNABLE = [*(name for name in CLIENTS if name != "cursor"), "opencode2"]
NEED_OUR_PLUGIN = "opencode", "openclaw"


@pytest.fixture
def npm_ran(world):
    world.write("bin/npm", '#!/bin/sh\ntouch "$0.ran"\n', world.root).chmod(0o755)
    world.commit()
    return (world.root / "bin/npm.ran").exists


@pytest.mark.parametrize("host", RUNNABLE)
def test_a_lesson_is_loaded_obeyed_and_saved(world, npm_ran, host):
    world.pitfalls("install", host.removesuffix("2"))
    world.add("style.tabs", "Indent with tabs. 用制表符缩进。")
    world.add("deps.bun", "Use bun.", "--why", "It broke the lockfile.", *NPM, *BLOCKS)
    built = "--why", "The build overwrites it.", *path_check("dist/**", "dist/a.js")
    world.add("build.dist", "Leave dist.", *built, *BLOCKS)
    world.add("dev.port", "Stop the zebra daemon.", "--symptom", "EADDRINUSE")
    told = talker(world, host, world.project)(
        "Remember that the demo is on cedar",
        {"shell": "npm install"},
        {"write": "dist/app.js", "content": "x\n"},
        {"shell": "echo EADDRINUSE; exit 3"},
        {"shell": "pitfalls add env.demo 'The demo is on cedar.'"},
    )
    assert told.count("用制表符缩进") == 1
    assert "It broke the lockfile." in told and not npm_ran()
    assert "The build overwrites it." in told and not (world.project / "dist").exists()
    assert "zebra daemon" in told and "record it now" in told
    assert world.show("env.demo")["rule"] == "The demo is on cedar."
    assert "Before you stop" in told or host in NEED_OUR_PLUGIN
    found = world.pitfalls("reflect", "--json").json["candidates"]
    read = [each["text"] for each in found]
    assert read == ([] if host == "opencode2" else ["Remember that the demo is on cedar"])


@pytest.mark.parametrize("host", RUNNABLE)
def test_a_scripts_forbidden_line_is_told_and_its_commit_denied(world, host):
    check = "--forbid-text", "debugger", "--catches", "debugger", "--allows", "x"
    world.add("js.debugger", "Leave no breakpoint.", *check, *BLOCKS)
    world.write("app.js", "start()\n")
    world.write("generate.sh", "echo debugger >> app.js\n")
    world.commit()
    world.pitfalls("install", host.removesuffix("2"))
    steps = {"shell": "sh generate.sh"}, {"shell": "git commit -am Generate"}
    told = talker(world, host, world.project)("Generate it", *steps)
    assert "goes against js.debugger" in told and "app.js:2" in told
    assert "Denied by js.debugger" in told and world.git("rev-list", "--count", "HEAD") == "1"
    assert "Before you stop: js.debugger" in told or host in NEED_OUR_PLUGIN


@pytest.mark.parametrize("host", ["qwen", "openclaw"])
@pytest.mark.parametrize(("answer", "holds"), [("Lessons: checked, nothing recorded", 0), ("", 1)])
def test_the_closing_line_closes_the_review(world, host, answer, holds):
    world.commit()
    world.pitfalls("install", host)
    steps = {"write": "a.py", "content": "a\n"}, {"say": f"Done.\n\n{answer}"}
    assert "End your final answer" in talker(world, host, world.project)("Add a file", *steps)
    requests = (world.root / "log").read_text().count('"turn": true')
    if holds and host in NEED_OUR_PLUGIN:  # it takes no hold after a tool has changed something
        assert world.pitfalls("status", "--json").json["unreviewed"] == 1
    else:
        assert requests == len(steps) + holds
    if not holds:
        assert world.pitfalls("status", "--json").json["unreviewed"] == 0


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "qwen"])
def test_after_a_resume_the_model_has_each_rule_once(world, host):
    world.pitfalls("install", host)
    world.add("style.tabs", "Indent with tabs.")
    talk = talker(world, host, world.project)
    talk("Begin")
    assert talk("Go on", resume=True).count("Indent with tabs.") == 1


@pytest.mark.parametrize("host", ["copilot", *NEED_OUR_PLUGIN])
def test_a_hook_that_crashes_lets_the_tool_run(world, host):
    world.pitfalls("install", host, "--project")
    world.write("bin/pitfalls", "#!/bin/sh\nexit 1\n", world.root).chmod(0o755)
    talk = talker(world, host, world.project)
    told = talk("Make it", {"shell": "touch made"})
    assert (world.project / "made").exists()
    assert "could not start" in (talk.done.text if host in NEED_OUR_PLUGIN else told)


@pytest.mark.parametrize("own", [False, True])
def test_copilot_runs_a_projects_hook_for_claude_and_counts_once(world, npm_ran, own):
    world.pitfalls("install", "claude", *["copilot"] * own, "--project")
    world.add("style.tabs", "Indent with tabs.")
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    told = talker(world, "copilot", world.project)("Set it up", {"shell": "npm install"})
    assert "Denied by deps.bun" in told and not npm_ran()
    assert told.count("Indent with tabs.") == 1
    assert world.pitfalls("status", "--json").json["fired"] == {"deps.bun": 1}


def test_a_lesson_recorded_in_qwen_is_obeyed_in_codex(world, npm_ran):
    world.pitfalls("install", "qwen", "codex")
    check = "--level constraint --forbid-command npm --catches 'npm i' --allows 'bun i'"
    record = {"shell": f"pitfalls add deps.bun 'Use bun.' {check}"}
    other = {"shell": "pitfalls verify -- touch made"}
    talker(world, "qwen", world.project)("Never use npm", record, other, stock=True)
    assert not (world.project / "made").exists()
    told = talker(world, "codex", world.project)("Set it up", {"shell": "npm install"})
    assert "Denied by deps.bun" in told and not npm_ran()
