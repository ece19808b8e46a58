"""A file with no fixed form, as items for a model to read."""

import json
import re
from collections.abc import Iterator

import yaml

from team_pitfalls.agents.export.gotchas import remove_exported_text
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import BYTES_PER_TOKEN, estimate_tokens, shorten
from team_pitfalls.upkeep.reflect.candidate import MAX_TOKENS, Candidate, sanitize
from team_pitfalls.upkeep.reflect.rule_files import (
    is_ci,
    is_loaded_by_a_client,
    parse_rule_file_globs,
)

_COMMAND = r"(?m)^[ \t-]*(?:run|script): +([^|>\n$]+)$"
_MAX_COMMANDS = 12  # of one workflow
# The fields of mulch's records that hold words.
_MULCH_TEXTS = "name", "title", "content", "description", "resolution", "rationale"


def split_into_passages(name: str, text: str) -> Iterator[Candidate]:
    """Split a document into passages at line ends, leaving out what `export` wrote there."""
    if is_ci(name):
        text = _summarize_ci_commands(text)
    elif re.search(r"(?:^|/)\.coderabbit\.ya?ml$", name):
        for glob, instructions in _read_coderabbit(name, text):
            paths = () if glob in ("**", "**/*", "") else (glob,)
            yield from _make_passages(name, instructions, paths)
        return
    yield from _make_passages(name, text, parse_rule_file_globs(name, text))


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


def _make_passages(name: str, text: str, paths: tuple[str, ...]) -> Iterator[Candidate]:
    """Yield a candidate for each group of lines, with the heading that it stands under."""
    is_loaded = is_loaded_by_a_client(name)
    last_heading = ""
    for lines in _group_lines(mask(remove_exported_text(text))):
        headings = [line for line in lines if line.startswith("#")]
        if len(headings) < len(lines):
            context = "" if lines[0].startswith("#") else sanitize(last_heading, 30)
            yield Candidate(name, "document", sanitize("\n".join(lines)), context, paths, is_loaded)
        if headings:
            last_heading = headings[-1]


def _group_lines(text: str) -> Iterator[list[str]]:
    """Group lines up to `MAX_TOKENS`. A group that is over half full also ends at a heading."""
    group: list[str] = []
    size = 0
    for line in _split_lines(text):
        is_full = size + estimate_tokens(line) >= MAX_TOKENS
        ends_at_heading = line.startswith("#") and size > MAX_TOKENS / 2
        if is_full or ends_at_heading:
            yield group
            group, size = [], 0
        group.append(line)
        size += estimate_tokens(line) + 1
    yield group


def read_mulch_records(name: str, text: str) -> list[Candidate]:
    """Read the records of the tool mulch. Any other JSON Lines file gives an empty list."""
    candidates: list[Candidate] = []
    for line in filter(str.strip, text.split("\n")):
        try:
            record = dict(json.loads(line))
        except (ValueError, TypeError):
            continue
        texts = [str(record[field]) for field in _MULCH_TEXTS if record.get(field)]
        if texts and "recorded_at" in record:
            files = record.get("files")
            paths = tuple(map(str, files)) if isinstance(files, list) else ()
            pieces = split_into_passages(name, f"{record.get('type', 'note')}: " + "\n".join(texts))
            candidates += (piece._replace(paths=paths) for piece in pieces)
    return candidates


def _summarize_ci_commands(workflow: str) -> str:
    """List the plain commands that a change must pass. The rest of a workflow states no rule."""
    runs_on_changes = "jobs:" not in workflow or re.search(r"\b(?:pull_request|push)\b", workflow)
    commands = list(dict.fromkeys(map(str.strip, re.findall(_COMMAND, workflow))))
    if not runs_on_changes or not commands:
        return ""
    return "CI runs: " + "; ".join(commands[:_MAX_COMMANDS])


def _split_lines(text: str) -> Iterator[str]:
    """Yield the lines that are not blank, cutting any that is too long for one passage."""
    for line in filter(None, map(str.rstrip, text.split("\n"))):
        width = MAX_TOKENS * BYTES_PER_TOKEN // (1 if line.isascii() else 4)
        yield from (line[start : start + width] for start in range(0, len(line), width))
