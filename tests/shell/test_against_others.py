"""The parser, held against bash running a stub and against shfmt. `make fuzz` tries new seeds."""

import shutil

import pytest

from team_pitfalls.shell.script import read_shell
from tests.shell import generator
from tests.shell.fuzz import mangled
from tests.shell.oracles import Bash, compare_with_shfmt

SEEDS = range(150)


def test_we_see_the_commands_that_bash_runs_and_no_other(tmp_path):
    assert sum(map(Bash(tmp_path).compare_commands, SEEDS)) > 120


def test_we_take_nothing_for_passed_that_bash_did_not_pass(tmp_path):
    assert sum(map(Bash(tmp_path).compare_passes, SEEDS)) > 120


@pytest.mark.skipif(not shutil.which("shfmt"), reason="needs shfmt, which .ci/run installs")
def test_we_find_the_commands_that_shfmt_finds():
    assert sum(compare_with_shfmt(generator.script(seed)) for seed in SEEDS) > 100


def test_a_mangled_script_is_read_or_said_to_be_unread():
    unread = [read_shell(mangled(seed)).unread for seed in range(1000)]
    assert 100 < unread.count(None) < 900
