"""A file with no fixed form, as items for a model to read."""

import json
import re
from collections.abc import Iterator

import yaml

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import BYTES_PER_TOKEN, shorten, tokens
from team_pitfalls.export.gotchas import without_ours
from team_pitfalls.reflect.candidate import MAX_TOKENS, Candidate, safe
from team_pitfalls.reflect.rule_files import is_ci, is_loaded_by_a_client, scope_of

_COMMAND = r"(?m)^[ \t-]*(?:run|script): +([^|>\n$]+)$"
_MAX_COMMANDS = 12  # of one workflow
# The fields of mulch's records that hold words.
_MULCH_TEXTS = "name", "title", "content", "description", "resolution", "rationale"


def passages(name: str, text: str) -> Iterator[Candidate]:
    """A document in pieces, cut at line ends, without what `export` put there."""
    if is_ci(name):
        text = _what_ci_runs(text)
    elif re.search(r"(?:^|/)\.coderabbit\.ya?ml$", name):
        for glob, instructions in _read_coderabbit(name, text):
            yield from _cut(name, instructions, () if glob in ("**", "**/*", "") else (glob,))
        return
    yield from _cut(name, text, scope_of(name, text))


def _read_coderabbit(name: str, text: str) -> list[tuple[str, str]]:
    """The instructions in CodeRabbit's settings, each with its glob."""
    try:
        reviews = (yaml.safe_load(text) or {}).get("reviews") or {}
        checks = (reviews.get("pre_merge_checks") or {}).get("custom_checks") or []
        items = [reviews, *(reviews.get("path_instructions") or []), *checks]
        return [(str(item.get("path", "")), str(item.get("instructions") or "")) for item in items]
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        cause = shorten(str(error), 200)
        raise Refusal("bad-source", f"these are not CodeRabbit's settings: {cause}", name) from None


def _cut(name: str, text: str, paths: tuple[str, ...]) -> Iterator[Candidate]:
    is_loaded = is_loaded_by_a_client(name)
    heading = ""
    piece: list[str] = []
    size = 0
    for line in [*_lines(mask(without_ours(text))), None]:
        is_full = line is None or size + tokens(line) >= MAX_TOKENS
        if is_full or (line and line.startswith("#") and size > MAX_TOKENS / 2):
            if any(not each.startswith("#") for each in piece):
                under = "" if piece[0].startswith("#") else safe(heading, 30)
                yield Candidate(name, "document", safe("\n".join(piece)), under, paths, is_loaded)
            heading = next((each for each in reversed(piece) if each.startswith("#")), heading)
            piece, size = [], 0
        if line:
            piece.append(line)
            size += tokens(line) + 1


def mulch_records(name: str, text: str) -> list[Candidate]:
    """The records of a file of mulch's; none if it is another kind of JSON Lines."""
    found: list[Candidate] = []
    for line in filter(str.strip, text.split("\n")):
        try:
            record = dict(json.loads(line))
        except (ValueError, TypeError):
            continue
        texts = [str(record[field]) for field in _MULCH_TEXTS if record.get(field)]
        if texts and "recorded_at" in record:
            files = record.get("files")
            paths = tuple(map(str, files)) if isinstance(files, list) else ()
            pieces = passages(name, f"{record.get('type', 'note')}: " + "\n".join(texts))
            found += (piece._replace(paths=paths) for piece in pieces)
    return found


def _what_ci_runs(workflow: str) -> str:
    """Of a workflow, only the plain commands that a change must pass say how work is done."""
    is_a_gate = "jobs:" not in workflow or re.search(r"\b(?:pull_request|push)\b", workflow)
    commands = list(dict.fromkeys(map(str.strip, re.findall(_COMMAND, workflow))))
    if not is_a_gate or not commands:
        return ""
    return "CI runs: " + "; ".join(commands[:_MAX_COMMANDS])


def _lines(text: str) -> Iterator[str]:
    for line in filter(None, map(str.rstrip, text.split("\n"))):
        width = MAX_TOKENS * BYTES_PER_TOKEN // (1 if line.isascii() else 4)
        yield from (line[at : at + width] for at in range(0, len(line), width))
