"""Compares the parser with bash and shfmt on generated scripts. `make fuzz` tries new seeds.

The comparisons in oracles.py make the assertions about each script. They skip one that the other
program rejects, so the tests here also assert that enough scripts were compared.
"""

import shutil

import pytest

from team_pitfalls.checks.shell.script import read_shell
from tests.checks.shell.fuzz import mangle_script
from tests.checks.shell.generator import generate_script
from tests.checks.shell.oracles import Bash, compare_with_shfmt

SEEDS = range(150)


def test_we_see_the_commands_that_bash_runs_and_no_others(tmp_path):
    bash = Bash(tmp_path)

    compared_seeds = [seed for seed in SEEDS if bash.compare_commands(seed)]

    assert len(compared_seeds) > 120


def test_we_count_a_command_as_passed_only_if_it_passed_in_bash(tmp_path):
    bash = Bash(tmp_path)

    compared_seeds = [seed for seed in SEEDS if bash.compare_passes(seed)]

    assert len(compared_seeds) > 120


@pytest.mark.skipif(not shutil.which("shfmt"), reason="needs shfmt, which .ci/run installs")
def test_we_find_the_commands_that_shfmt_finds():
    compared_seeds = [seed for seed in SEEDS if compare_with_shfmt(generate_script(seed))]

    assert len(compared_seeds) > 100


def test_a_mangled_script_is_read_or_reported_as_unreadable_and_never_crashes():
    complaints = [read_shell(mangle_script(seed)).unread for seed in range(1000)]

    fully_read_count = complaints.count(None)
    assert 100 < fully_read_count < 900
