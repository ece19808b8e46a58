"""Telling what a person typed from what a client added, or relayed from someone else.

Only the user's own words can lift a check, so any doubt is settled against the text. Clients keep
inventing tags, so the wrapping decides, whatever its name.
"""

import re

from team_pitfalls.base.names import MARK

# `<name …>`, or OpenClaw's `<<<NAME …>>>`.
_OPENING_TAG = r"<<<(?:BEGIN_)?(?P<fence>[A-Z_]+)[^<>]*>>>|<(?P<tag>[A-Za-z][\w:.-]*)(?:\s[^<]*?)?>"
_MAX_TAGS = 200  # Each takes a search of the rest, so a huge paste is read only this far.
# An editor puts this before the user's request.
_IDE_PREAMBLE = (
    r"(?sm)^# (?:Context from my IDE|Files mentioned by the user).*^## My request[^\n]*\n"
)
# What follows this heading is the content of files, which the user did not type.
_ATTACHED_FILES_HEADING = "--- Content from referenced files ---"
# A prompt that starts in one of these ways is wholly someone else's.
_RELAYED_STARTS = (
    re.escape(MARK),
    r"(?!The user )[^\n]{0,80}(?:sent a message|message arrived from)[^\n]{0,80}:\n",
    r"(?:\[[^\]\n]*\] *)?\[(?:Inter-session|Internal|Subagent|OpenClaw|System|cron:|Request inter)",
    r"Message Type: [A-Z_]+\n",
    "Caveat: The messages below",
    "This session is being continued from",
    "Stop hook feedback",
    "# AGENTS.md instructions",
    "Here is (?:a summary of changes in )?the user's editor context",
    "I ran the following shell command",
    "System: ",
)


def extract_typed_text(prompt: str) -> str:
    """Return the part of a prompt that the user typed, which may be nothing."""
    if _is_relayed(prompt):
        return ""
    typed = _remove_wrapped_text(prompt).partition(_ATTACHED_FILES_HEADING)[0].strip()
    if typed.startswith("# "):
        typed = re.sub(_IDE_PREAMBLE, "", typed).strip()
    return "" if _is_relayed(typed) else typed


def _is_relayed(prompt: str) -> bool:
    return re.match("|".join(_RELAYED_STARTS), prompt) is not None


def _remove_wrapped_text(prompt: str) -> str:
    """Remove each tag with all that it wraps.

    A wrapping runs to the last closing tag of its name, since the text inside may forge an earlier
    one. If it was cut off before its closing tag, it runs to the end.
    """
    kept = ""
    for _ in range(_MAX_TAGS):
        opening = re.search(_OPENING_TAG, prompt)
        if not opening:
            return kept + prompt
        before, rest = prompt[: opening.start()], prompt[opening.end() :]
        closing = f"</{opening['tag']}" if opening["tag"] else f"<<<END_{opening['fence']}"
        ends_its_line = not rest.partition("\n")[0].strip()
        starts_its_line = not before.rpartition("\n")[2].strip()
        if closing in rest:
            kept += before
            prompt = rest.rpartition(closing)[2].partition(">")[2].lstrip(">")
        elif starts_its_line and (ends_its_line or not kept + before.strip()):
            return kept + before
        else:  # It wraps nothing, as in "return a List<String>".
            kept += before + opening[0]
            prompt = rest
    return kept
