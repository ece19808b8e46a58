"""The progress bar of a long run. Without a terminal, click prints only its label."""

import pytest

from team_pitfalls.base import progress_bar


@pytest.mark.parametrize(
    ("items", "seconds_per_item", "expected"),
    [
        pytest.param(range(5), 0.5, "", id="quick run"),
        pytest.param(range(5), 2, "Reading\n", id="slow run"),
        pytest.param(iter(range(5)), 1, "Reading\n", id="unknown total"),
    ],
)
def test_only_a_slow_run_says_what_it_is_doing(
    monkeypatch, capsys, items, seconds_per_item, expected
):
    processed = []
    monkeypatch.setattr(progress_bar.time, "monotonic", lambda: seconds_per_item * len(processed))

    for item in progress_bar.with_progress("Reading", items):
        processed.append(item)

    assert processed == [0, 1, 2, 3, 4]
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err == expected
