"""What a long run says."""

import pytest

from team_pitfalls.base import progress


@pytest.mark.parametrize(
    ("items", "seconds_each", "said"),
    [
        (range(5), 0.5, ""),
        (range(5), 2, "Reading: 2 of 5\nReading: 4 of 5\n"),
        (iter(range(5)), 1, "Reading: 4 so far\n"),
    ],
)
def test_a_line_comes_every_few_seconds(monkeypatch, capsys, items, seconds_each, said):
    passed = []
    monkeypatch.setattr(progress.time, "monotonic", lambda: seconds_each * len(passed))
    for item in progress.with_progress("Reading", items):
        passed.append(item)
    assert passed == [0, 1, 2, 3, 4]
    assert capsys.readouterr() == ("", said)
