"""A path is judged as the disk spells it."""

import pytest

from team_pitfalls.base.disk import spell_as_on_disk


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [("SRC/X.py", "src/x.py"), ("SRC/New.py", "src/New.py"), ("cafe\u0301/a", "caf\u00e9/a")],
)
def test_only_a_disk_that_ignores_the_spelling_has_a_path_respelled(tmp_path, typed, spelled):
    for folder in "src/x.py", "caf\u00e9":
        (tmp_path / folder).mkdir(parents=True)
    assert spell_as_on_disk(tmp_path, typed) == typed

    # Such a disk finds `.git` under this name. The test's own disk needs a real file for that.
    (tmp_path / ".GIT").touch()
    assert spell_as_on_disk(tmp_path, typed) == spelled
