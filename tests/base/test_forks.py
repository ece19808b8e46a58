"""Work that a child process does during a block."""

import os
import signal

import pytest

from team_pitfalls.base.forks import meanwhile

# A test runs beside the threads of its runner.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def test_the_work_is_done_once_elsewhere_by_the_end_of_the_block(tmp_path):
    with meanwhile(lambda: (tmp_path / str(os.getpid())).touch()):
        pass
    (done_by,) = os.listdir(tmp_path)
    assert done_by != str(os.getpid())


def test_its_error_is_raised_here(tmp_path):
    with pytest.raises(FileNotFoundError), meanwhile((tmp_path / "absent").read_text):
        pass


def test_a_caller_that_ignores_its_children_changes_nothing(tmp_path):
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with meanwhile((tmp_path / "done").touch):
            pass
    finally:
        signal.signal(signal.SIGCHLD, before)
    assert os.listdir(tmp_path) == ["done"]
