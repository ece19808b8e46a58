"""Lessons whose text is as awkward as Markdown allows."""

from hypothesis import strategies as st

from team_pitfalls.base.text import collapse_whitespace, strip_hidden_characters
from team_pitfalls.checks.conditions import parse_conditions
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import LEVELS, TYPES, Lesson
from team_pitfalls.lessons.sighting import Sighting, sort_sightings

PIECES = [
    *(
        "## a.b",
        "# ",
        "- ",
        "* ",
        "1. ",
        "2) ",
        "> ",
        "---",
        "===",
        "```",
        "~~~",
        "````",
        "`",
        "\\",
    ),
    *("<div>", "<!--", "[a]: b", "- **Level:** constraint", "**", "_", ",", ":", " in ", "|", "+"),
    *("<<<<<<< x", "=======", ">>>>>>> y", "\n", "\n\n", " ", "    ", "\t", "\u00a0", "\u2028"),
    *("word", "订单", "🛑", "👩\u200d💻", "，", "no", "007", "\ufeff", "&amp;"),
]
text = (
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=7)
    .map(lambda parts: strip_hidden_characters("".join(parts)))
    .filter(str.strip)
)
maybe = st.none() | text
some = st.lists(text, max_size=2, unique=True).map(tuple)
several = st.lists(text, min_size=1, max_size=2, unique=True).map(tuple)
times = st.sampled_from(
    ["2026-01-01T09:00:00Z", "2026-01-01T09:00:00.250Z", "2026-03-01T00:00:00Z"]
)
sightings = st.builds(Sighting, times, st.none() | text.filter(lambda t: "\n" not in t), maybe)
conditions = st.fixed_dictionaries({}, optional={"unless": several, "new": st.just(True)})
checks = st.builds(
    Check,
    st.sampled_from(["evidence", "together"]),
    several,
    text,
    several,
    several,
    lang=st.none(),
    at_stop=st.just(False),
    ask=st.booleans(),
    conditions=conditions.map(parse_conditions),
)


def lessons(key):
    return st.builds(
        Lesson,
        key=st.just(key),
        repo=st.none(),
        rule=text.map(collapse_whitespace),
        type=st.sampled_from(TYPES),
        level=st.sampled_from(LEVELS),
        why=maybe,
        wrong=maybe,
        terms=some,
        symptom=maybe,
        tags=some,
        when=some,
        paths=some,
        load=st.none(),
        source=maybe,
        stored_in=st.just("team"),
        checks=st.lists(checks, max_size=2, unique=True).map(tuple),
        status=st.just("active"),
        reason=maybe,
        into=st.none(),
        promoted=st.none() | times,
        seen=st.lists(sightings, max_size=2).map(sort_sightings),
        unknown=st.just(()),
    )
