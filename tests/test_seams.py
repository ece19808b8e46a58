"""A field, a kind of check and a client, each added to a copy of the package."""

import json
import shutil
import sys
from dataclasses import replace

import pytest

from tests.world import BLOCKS, NPM, ROOT

FIELD = """\
    owner: Annotated[
        str | None, Field("Whom to ask.", label="Owner", flag="--owner", ranking="labels")
    ] = None
"""

KIND = """
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, Kind
from team_pitfalls.git.file_change import make_file_creation


class LimitWidth(Kind):
    label = "Limit width"
    metavar = "COLUMNS"
    about = "an added line that is wider."
    plan_hint = "a number of columns"
    is_in_history = True

    def validate(self, check):
        int(check.patterns[0])

    def example(self, text, check):
        return Action(changes=[make_file_creation("example", text)])

    def find_hits(self, check, lesson, action):
        for change in action.changes:
            for number, line in change.added:
                if len(line) > int(check.patterns[0]):
                    yield Hit("adds a wide line", change.path, number)

    def make_cues(self, check, lesson):
        yield Cue.for_glob("*")
"""

CLIENT = """
from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import BEFORE, PROMPT, START, AFTER, STOP, Message
from team_pitfalls.agents.clients.parts.json_config import JsonConfig
from team_pitfalls.agents.clients.parts.json_protocol import JsonProtocol
from team_pitfalls.agents.clients.parts.transcripts import Transcripts


class ParrotProtocol(JsonProtocol):
    events = {"hatch": START, "hear": PROMPT, "peck": BEFORE, "pecked": AFTER, "sleep": STOP}
    shell = "beak"
    editors = ()

    def read_run(self, event, payload):
        pass


class ParrotConfig(JsonConfig):
    folder_name = ".parrot"
    settings_file = "cage.json"


class ParrotTranscripts(Transcripts):
    globs = ("logs/*.jsonl",)

    def parse_row(self, row):
        if "heard" in row:
            yield Message("user", row["heard"])


_PROTOCOL = ParrotProtocol()
_CONFIG = ParrotConfig(_PROTOCOL)
CLIENT = Client("Parrot", _PROTOCOL, _CONFIG, ParrotTranscripts(_CONFIG))
"""

LOADER_CASE = """\
        case "parrot":
            from team_pitfalls.agents.clients.parrot import CLIENT
"""


@pytest.fixture
def package(world):
    copy = world.root / "copy/scripts/team_pitfalls"
    shutil.copytree(ROOT / "scripts/team_pitfalls", copy)
    shutil.copytree(ROOT / "templates", copy.parents[1] / "templates")
    return copy


@pytest.fixture
def extended(world, package):
    """The world, with the copy as its `pitfalls`."""
    script = f'#!/bin/sh\nexec {sys.executable} -m team_pitfalls "$@"'
    program = world.write("copy/pitfalls", script, world.root)
    program.chmod(0o755)
    return replace(world, program=program, env=world.env | {"PYTHONPATH": package.parent})


def insert(file, before, text):
    source = file.read_text()
    assert source.count(before) == 1
    file.write_text(source.replace(before, text + before))


def is_denied(world, line):
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
    return "reason" in world.pitfalls("hook", "claude", stdin=json.dumps(event)).json


def add_row(table_file, module, name, row):
    insert(table_file, "\n}\n", f"\n    {row},")
    table_file.write_text(f"from team_pitfalls.{module} import {name}\n{table_file.read_text()}")


@pytest.mark.slow
def test_a_field_is_one_row(world, package, extended):
    world.add("db.backup", "Back up first.")
    world.publish()
    world.pitfalls("list")  # This leaves a cache from before the field.
    insert(package / "lessons/lesson.py", "    promoted: Annotated[", FIELD)

    extended.pitfalls("update", "db.backup", "--owner", "platform")
    assert b"- **Owner:** platform" in b"".join(world.lessons().values())
    assert extended.keys("search", "platform") == ["db.backup"]
    assert "(owner: none → platform)" in extended.pitfalls("diff").out
    colleague = extended.colleague("second")
    colleague.apply({"op": "update", "key": "db.backup", "why": "It was lost once."})
    colleague.pitfalls("sync", "--push")
    extended.pitfalls("sync")
    shown = extended.show("db.backup")
    assert (shown["owner"], shown["why"]) == ("platform", "It was lost once.")
    extended.pitfalls("lint")


@pytest.mark.slow
def test_a_kind_of_check_is_one_file_and_one_row(package, extended):
    (package / "checks/kinds/width.py").write_text(KIND)
    table = package / "checks/kinds/__init__.py"
    add_row(table, "checks.kinds.width", "LimitWidth", '"width": LimitWidth()')

    check = "--limit-width", "5", "--catches", "too wide", "--allows", "fine"
    extended.add("style.width", "Keep lines short.", *check, *BLOCKS)
    extended.pitfalls("lint")
    rule_file = extended.write("AGENTS.md", "- Never write a line that is too wide to read.\n")
    assert '"width": a number of columns' in extended.pitfalls("reflect", rule_file).out
    extended.write("a.txt", "ok\nmuch too wide\n")
    assert "a.txt:2" in extended.pitfalls("check", code=1).out
    assert is_denied(extended, "echo far too wide > b")
    assert not is_denied(extended, "echo ok > b")


@pytest.mark.slow
def test_a_client_is_one_file_and_its_name_in_the_loader(package, extended):
    (package / "agents/clients/parrot.py").write_text(CLIENT)
    loader = package / "agents/clients/loader.py"
    insert(loader, "\n\n\ndef load_client", ', "parrot"')
    insert(loader, "        case _:", LOADER_CASE)

    extended.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    extended.pitfalls("install", "parrot")
    results = extended.pitfalls("doctor", "--json").json["results"]
    links = [result["link"] for result in results if result["host"] == "parrot"]
    assert links == ["loaded", "obeyed"]

    row = {"cwd": str(extended.project), "heard": "No, never use yarn here."}
    extended.write(".parrot/logs/one.jsonl", json.dumps(row) + "\n", extended.home)
    assert "never use yarn" in extended.pitfalls("reflect").out
    extended.pitfalls("uninstall", "parrot")
    assert not (extended.home / ".parrot/cage.json").exists()
