"""The line that closes the review, as agents really write it."""

import pytest

from team_pitfalls.reflect.closing_line import Claim, read_closing_line

NOTHING = Claim(False, set())


@pytest.mark.parametrize(
    ("answer", "claim"),
    [
        ("Done.\n\nLessons: checked, nothing recorded", NOTHING),
        ("**Lessons:** checked, nothing recorded.\r\n", NOTHING),
        ("_Lessons: checked, nothing recorded_", NOTHING),
        ("- `Lessons: checked, nothing recorded`", NOTHING),
        ("Renamed it. Lessons: checked README.md, nothing recorded", NOTHING),
        ("Lessons：已检查，无需记录", NOTHING),
        ("Lessons: geprüft, nichts notiert", NOTHING),
        ("Lessons: recorded `deps.no-npm`.", Claim(True, {"deps.no-npm"})),
        ("Lessons: recorded a.b and c.d, nothing else", Claim(True, {"a.b", "c.d"})),
        ("Lessons: recorded deps.use_pnpm (from AGENTS.md)", Claim(True, {"deps.use-pnpm"})),
        ("Lessons: 已记录env.演示", Claim(True, {"env.演示"})),
        ("Lessons: deps.pnpm notiert", Claim(True, {"deps.pnpm"})),
        ("Lessons: recorded one about pnpm", Claim(True, set())),
        ("Lessons: recorded a.b\nLessons: none", NOTHING),
        ("Done.", None),
        ("Lessons:\n- Use pnpm.", None),
        ("I will end with Lessons: checked, nothing recorded", None),
        ("```\nLessons: checked, nothing recorded\n```", None),
    ],
)
def test_what_an_answer_claims(answer, claim):
    assert read_closing_line(answer) == claim


@pytest.mark.parametrize(
    ("line", "written", "is_true"),
    [
        ("nothing recorded", set(), True),
        ("recorded a.b, c.d", {"a.b"}, False),
        ("recorded a.bc", {"a.b"}, False),
        ("已记录 a.b这一条", {"a.b"}, True),
        ("recorded it", set(), False),
        ("recorded it", {"a.b"}, True),
    ],
)
def test_a_claim_is_held_against_what_was_written(line, written, is_true):
    assert read_closing_line(f"Lessons: {line}").is_true(written) == is_true
