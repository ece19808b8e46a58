"""What the gate lets past without a closer look."""

import pytest

from team_pitfalls.clients.event import BEFORE, Event
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.gate.line import Line
from team_pitfalls.shell.writers import list_writer_words

PROTECTS_A_FILE = {"file": [[["dist"]]]}
FORBIDS_A_COMMAND = {"shell": [[["git"], ["push", "pull"]]]}


def concerns(cues, line):
    event = Event(BEFORE, "/project")
    event.command = line
    return Gate(
        {"team": "/lessons"},
        "/project",
        {"cues": cues, "writers": list_writer_words(), "readers": []},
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


@pytest.mark.parametrize(
    ("line", "may_do_work"),
    [
        ("git status && ls -la src", False),
        ("cd src; grep -rn 'a > b' . 2>/dev/null | head -20", False),
        ("sed -n '1,20p' a.py; cat \"$HOME/a b\"", False),
        ("git -C app diff $(git merge-base main HEAD) --stat", False),
        ("git stash && git pull --rebase && git stash pop", False),
        ("make", True),
        ("cat a > b", True),
        ("sed -i s/a/b/ a", True),
        ("find . -name a -delete", True),
        ("ls | xargs touch", True),
        ('echo "$(./generate)"', True),
        ("echo `./generate`", True),
        ("git apply a.patch", True),
        ("git rebase --exec make main", True),
        ("cat <<END | python\nprint(1)\nEND", True),
    ],
)
def test_only_a_line_that_may_do_work_costs_a_look(line, may_do_work):
    assert Line(line).may_do_work() == may_do_work
