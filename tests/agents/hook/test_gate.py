"""The gate is the hook's quick first look, which decides whether a call needs the full checks.

It knows only cues: words that a call must contain before a check could catch it.
"""

import pytest

from team_pitfalls.agents.clients.event import BEFORE, Event
from team_pitfalls.agents.hook.gate.gate import Gate
from team_pitfalls.base.edit import Edit, Replacement
from team_pitfalls.checks.shell.effects import may_change_files
from team_pitfalls.checks.shell.script import read_shell

PROTECTS_A_FILE = {"file": [[["dist"]]]}
# This cue needs a word from each group: "git", and also "push" or "pull".
FORBIDS_A_COMMAND = {"shell": [[["git"], ["push", "pull"]]]}


def needs_checks(cues, line):
    event = Event(BEFORE, "/project")
    event.command = line
    return Gate("/project", {"cues": cues}).concerns(event)


@pytest.mark.parametrize(
    "line", ["echo x > {}", "date | tee {}", "touch {}", "dd if=a of={}", "s'e'd -i s/a/b/ {}"]
)
def test_a_write_is_checked_only_if_its_file_may_be_protected(line):
    assert needs_checks(PROTECTS_A_FILE, line.format("dist/a"))
    assert not needs_checks(PROTECTS_A_FILE, line.format("src/a"))
    assert not needs_checks(FORBIDS_A_COMMAND, line.format("dist/a"))


@pytest.mark.parametrize("line", ["rm -r .", "mv a b", "cp -r a b", "touch d*/a", "touch a/$(x)"])
def test_a_write_that_may_reach_files_which_it_does_not_name_is_checked(line):
    assert needs_checks(PROTECTS_A_FILE, line)


@pytest.mark.parametrize("line", ["ls dist", "make 2>&1", "make > /dev/null", "echo format"])
def test_a_line_that_writes_no_file_is_not_checked_against_protected_files(line):
    assert not needs_checks(PROTECTS_A_FILE, line)


@pytest.mark.parametrize(
    ("line", "is_checked"),
    [
        ("git push", True),
        ("git pull", True),
        ('"g"it pu\\sh', True),
        ("git pu\\\nsh", True),
        ("$'\\x67it' push", True),
        # A line that may change the lessons themselves is always checked.
        ("pitfalls retire a.b", True),
        ("rm /lessons/references/git.md", True),
        # These have a word from only one of the groups.
        ("git status", False),
        ("docker push", False),
        ("git status; docker push", False),
    ],
)
def test_a_command_is_checked_only_if_it_has_a_word_from_each_group(line, is_checked):
    assert needs_checks(FORBIDS_A_COMMAND, line) == is_checked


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
        ("sed -n 'w out' a", True),
        ("sed -n -e 1p -e 's/a/b/w out' a", True),
        ("git show HEAD:a > a", True),
        ("git restore a && git checkout -- b", False),
        ("git apply a.patch", True),
        ("git rebase --exec make main", True),
        ("cat <<END | python\nprint(1)\nEND", True),
    ],
)
def test_a_line_may_do_work_unless_it_only_reads_or_has_git_bring_in_files(line, may_do_work):
    assert may_change_files(read_shell(line)) == may_do_work


@pytest.mark.parametrize(
    ("old_text", "replacement", "is_checked"),
    [
        ("a = 1", ("1", "2"), False),
        ("a = 1", ("1", "print(1)"), True),
        ("sprint = pr(1)", ("pr(", "print("), True),
        ("prin(1)", ("n", "nt"), True),  # Only the result has the word.
        ("print(1)  # waived", ("  # waived", ""), True),
        ("a = 1", ("1", "1  # pitfalls: allow a.b"), True),
    ],
)
def test_an_edit_is_checked_only_if_the_file_has_a_word_of_a_text_check(
    tmp_path, old_text, replacement, is_checked
):
    (tmp_path / "a.py").write_text(old_text)
    event = Event(BEFORE, str(tmp_path))
    event.edits = [(f"{tmp_path}/a.py", Edit(replacements=[Replacement(*replacement)]))]
    gate = Gate(str(tmp_path), {"cues": {"text": [[[".py"], ["print("]]]}})

    assert gate.concerns(event) == is_checked
