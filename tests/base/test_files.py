"""Replacing files, and the folders of local state."""

import os

from team_pitfalls.base.files import replace_files
from team_pitfalls.state import freshness
from team_pitfalls.state.folder import State


def test_a_rewritten_file_keeps_its_mode(tmp_path):
    file = tmp_path / "settings.json"
    file.write_text("old")
    file.chmod(0o640)

    replace_files({file: "new"})

    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o640)


def test_state_is_not_written_through_a_link_that_a_commit_has_put_there(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / ".pitfalls").symlink_to("elsewhere")

    assert not State(str(tmp_path / ".pitfalls")).write("notice", "text")
    assert os.listdir(tmp_path / "elsewhere") == []


def test_a_cached_result_is_computed_again_by_another_version_of_the_code(tmp_path, monkeypatch):
    state = State(str(tmp_path / "state"))
    state.remember("cache", "input", lambda: {"by": "old"})
    assert state.remember("cache", "input", lambda: {"by": "new"}) == {"by": "old"}

    # The real function runs again, and finds other files.
    monkeypatch.setattr(freshness, "stamp", lambda path: "edited")
    monkeypatch.setattr(
        freshness, "compute_code_version", freshness.compute_code_version.__wrapped__
    )

    assert state.remember("cache", "input", lambda: {"by": "new"}) == {"by": "new"}
