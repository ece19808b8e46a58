"""Hypothesis strategies for lessons whose text is as awkward as Markdown allows."""

from hypothesis import strategies as st

from team_pitfalls.base.text import collapse_whitespace, strip_hidden_characters
from team_pitfalls.checks.conditions import parse_conditions
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import LEVELS, TYPES, Lesson
from team_pitfalls.lessons.sighting import Sighting, sort_sightings

BLOCK_OPENERS = ["## a.b", "# ", "- ", "* ", "1. ", "2) ", "> ", "---", "==="]
FENCES_AND_ESCAPES = ["```", "~~~", "````", "`", "\\"]
MARKUP = ["<div>", "<!--", "[a]: b", "- **Level:** constraint", "**", "_", "*a*", "__a__"]
MARKUP += ["<!--text-->", "`a`", "https://a.b/c_", "a@b.co", "(a)[b]", " * ", "$ ", "![", "~~"]
SEPARATORS = [",", ":", " in ", "|", "+"]
CONFLICT_MARKERS = ["<<<<<<< x", "=======", ">>>>>>> y"]
WHITESPACE = ["\n", "\n\n", " ", "    ", "\t", "\u00a0", "\u2028"]
WORDS = ["word", "订单", "🛑", "👩\u200d💻", "，", "no", "007", "\ufeff", "&amp;"]
PIECES = [
    *BLOCK_OPENERS,
    *FENCES_AND_ESCAPES,
    *MARKUP,
    *SEPARATORS,
    *CONFLICT_MARKERS,
    *WHITESPACE,
    *WORDS,
]


def join_pieces(pieces):
    return strip_hidden_characters("".join(pieces))


piece_lists = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=7)
texts = piece_lists.map(join_pieces).filter(str.strip)
optional_texts = st.none() | texts
single_lines = texts.filter(lambda text: "\n" not in text)
text_lists = st.lists(texts, max_size=2, unique=True).map(tuple)
nonempty_text_lists = st.lists(texts, min_size=1, max_size=2, unique=True).map(tuple)

times = st.sampled_from(
    ["2026-01-01T09:00:00Z", "2026-01-01T09:00:00.250Z", "2026-03-01T00:00:00Z"]
)
sightings = st.builds(Sighting, at=times, task=st.none() | single_lines, note=optional_texts)

conditions = st.fixed_dictionaries(
    {}, optional={"unless": nonempty_text_lists, "new": st.just(True)}
)
checks = st.builds(
    Check,
    kind=st.sampled_from(["evidence", "together"]),
    patterns=nonempty_text_lists,
    require=texts,
    catches=nonempty_text_lists,
    allows=nonempty_text_lists,
    lang=st.none(),
    at_stop=st.just(False),
    ask=st.booleans(),
    conditions=conditions.map(parse_conditions),
)


def draw_lessons(key):
    """Return a strategy for general lessons with the given key."""
    return st.builds(
        Lesson,
        key=st.just(key),
        repo=st.none(),
        rule=texts.map(collapse_whitespace),
        type=st.sampled_from(TYPES),
        level=st.sampled_from(LEVELS),
        why=optional_texts,
        wrong=optional_texts,
        terms=text_lists,
        symptom=optional_texts,
        tags=text_lists,
        when=text_lists,
        paths=text_lists,
        load=st.none(),
        until=st.none() | st.just("2027-06-01"),
        source=optional_texts,
        stored_in=st.just("team"),
        checks=st.lists(checks, max_size=2, unique=True).map(tuple),
        status=st.just("active"),
        reason=optional_texts,
        into=st.none(),
        promoted=st.none() | times,
        seen=st.lists(sightings, max_size=2).map(sort_sightings),
        unknown=st.just(()),
    )
