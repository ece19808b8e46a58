"""Editing a client's settings keeps the comments that the user wrote in the JSON."""

import json

from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.base.commented_json import blank_out_comments, rewritten

# Two of the strings look like the start of a comment.
JSON_VALUES = st.recursive(
    st.sampled_from([1, True, None, "a", "// b", '"/*', "深"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc,"), inner),
    max_leaves=8,
)
JSON_OBJECTS = st.dictionaries(st.sampled_from("abcd"), JSON_VALUES)


def is_equivalent(actual, expected):
    """Compare JSON values. In a list, neither order nor repeats matter to an edit."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        if actual.keys() != expected.keys():
            return False
        return all(is_equivalent(actual[key], expected[key]) for key in actual)
    if isinstance(actual, list) and isinstance(expected, list):
        has_nothing_extra = all(item in expected for item in actual)
        has_everything = all(item in actual for item in expected)
        return has_nothing_extra and has_everything
    return actual == expected


@given(JSON_OBJECTS, JSON_OBJECTS)
def test_an_edit_keeps_the_comments_between_the_settings(old_settings, new_settings):
    lines = []
    for key, value in old_settings.items():
        lines.append(f'  /* {key} */ "{key}": {json.dumps(value)} // after {key}\n')
    text = "// top\n{\n" + ",".join(lines) + "}\n"

    edited_text = rewritten(text, new_settings, "  ")

    edited_settings = json.loads(blank_out_comments(edited_text))
    assert is_equivalent(edited_settings, new_settings)
    for key in old_settings:
        assert f"/* {key} */" in edited_text
        assert f"// after {key}" in edited_text
