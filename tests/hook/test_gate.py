"""What the gate lets past without a closer look."""

import pytest

from team_pitfalls.clients.event import BEFORE, Event
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.shell.writers import writer_words

PROTECTS_A_FILE = {"file": [[["dist"]]]}
FORBIDS_A_COMMAND = {"shell": [[["git"], ["push", "pull"]]]}


def concerns(cues, line):
    event = Event(BEFORE, "/project")
    event.command = line
    return Gate(
        {"team": "/lessons"}, "/project", {"cues": cues, "writers": writer_words(), "readers": []}
    ).concerns(event)


@pytest.mark.parametrize(
    "line",
    [
        "echo x > a",
        "date | tee a",
        "mv a b",
        "cp a b",
        "ln -s a b",
        "rm a",
        "git rm a",
        "unlink a",
        "touch a",
        "truncate -s 0 a",
        "dd if=a of=b",
        "sed -i s/a/b/ a",
        "perl -pi -e s/a/b/ a",
        "apply_patch patch",
        "r'm' a",
    ],
)
def test_a_line_that_may_write_matters_where_a_file_is_protected(line):
    assert concerns(PROTECTS_A_FILE, line)
    assert not concerns(FORBIDS_A_COMMAND, line)


@pytest.mark.parametrize("line", ["ls dist", "make 2>&1", "make > /dev/null", "echo format"])
def test_a_line_that_only_reads_does_not(line):
    assert not concerns(PROTECTS_A_FILE, line)


@pytest.mark.parametrize(
    ("line", "matters"),
    [
        ("git push", True),
        ("git pull", True),
        ('"g"it pu\\sh', True),
        ("git pu\\\nsh", True),
        ("$'\\x67it' push", True),
        ("pitfalls retire a.b", True),
        ("rm /lessons/references/git.md", True),
        ("git status", False),
        ("docker push", False),
    ],
)
def test_a_command_matters_only_with_a_word_of_each_group(line, matters):
    assert concerns(FORBIDS_A_COMMAND, line) == matters
