"""Review comments, in the form of GitHub's REST API, as threads that are cheap to read."""

import os
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import ijson

from team_pitfalls.base.json_object import JSON_SHAPE_ERRORS, Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import (
    clip_to_tokens,
    collapse_whitespace,
    join_non_empty,
    normalize_newlines,
)
from team_pitfalls.lessons.sighting import THREAD_URL, name_pull_request
from team_pitfalls.upkeep.reflect.candidate import Candidate, Thread, sanitize

_COMMENT_TOKENS = 200
_LINES_BEFORE_A_BRACKET = 3  # a comment on a lone `}` is about what that closes
_CODE_TOKENS = 150
_REPLY_TOKENS = 32
_WITH_WRITE_ACCESS = "OWNER", "MEMBER", "COLLABORATOR"
_SUGGESTION = r"(?ms)^[ \t]*(`{3,}|~{3,})suggestion[^\n]*\n(?P<code>.*?)\n?^[ \t]*\1[ \t]*$"
# In a reply, what it quotes and the code that it shows say little.
_QUOTES_AND_CODE = r"(?ms)^>[^\n]*|```.*?```"


def holds_comments(file: Path) -> bool:
    """Whether a file is a saved reply of the API: comments, an empty list of them, or an error."""
    suffix = file.suffix.lower()
    if suffix not in (".json", ".jsonl") or not file.is_file():
        return False
    with file.open("rb") as stream:
        start = stream.read(100_000).decode("utf-8-sig", errors="replace")
    is_an_error = re.match(r'\s*\{\s*"message":\s*"', start) and suffix == ".json"
    is_a_comment_list = re.search(r'(?<!\\)"diff_hunk":|\A\s*\[[\s\[\]]*\Z', start)
    return bool(is_an_error or is_a_comment_list)


def read_threads(file: Path, name: str, since: str) -> list[Candidate]:
    """The threads that people opened in a saved reply, with those on similar files together."""
    try:
        with file.open("rb") as stream:
            if stream.peek().startswith(BOM_UTF8):
                stream.read(len(BOM_UTF8))
            return _join_threads(read_objects(stream), name, since)
    except JSON_SHAPE_ERRORS as error:
        cause = f"a comment lacks {error}" if isinstance(error, KeyError) else str(error)
        message = f"this is not a whole list of review comments: {cause}. Save it again."
        raise Refusal("bad-source", message, name) from None


def read_objects(stream: IO[bytes]) -> Iterator[Json]:
    """Yield each outermost object of some JSON arrays or lines. Raises ValueError."""
    depth = 0  # of objects
    try:
        for event, value in ijson.basic_parse(stream, multiple_values=True, use_float=True):
            if depth == 0:
                if event in ("start_array", "end_array"):
                    continue
                if event != "start_map":
                    raise ValueError("it is not a list of JSON objects")
                builder = ijson.ObjectBuilder()
            builder.event(event, value)
            depth += (event == "start_map") - (event == "end_map")
            if depth == 0:
                yield builder.value
    except ijson.JSONError:
        raise ValueError("it is cut off, or is not JSON") from None


def trim_comment(comment: Json) -> Json:
    """Keep only the fields and lines of a comment that we read. A hunk alone can have 40 kB."""
    if "message" in comment and "body" not in comment:
        raise ValueError(f"the API answered {sanitize(str(comment['message']), 50)!r}")
    kept = {name: comment.get(name) for name in ("id", "in_reply_to_id", "author_association")}
    kept |= {name: comment[name] for name in ("html_url", "created_at", "path")}
    code = sanitize(_cut_flagged_lines(comment), _CODE_TOKENS, keeps_indent=True)
    lines = code.split("\n")
    return kept | {
        "user": {"type": (comment.get("user") or {}).get("type")},
        "body": sanitize(comment["body"] or "", 2000),
        "diff_hunk": "".join(f"\n+{line}" for line in lines),
        "original_start_line": 1,
        "original_line": len(lines),
        "updated_at": comment.get("updated_at") or comment["created_at"],
    }


def _join_threads(comments: Iterable[Json], source: str, since: str) -> list[Candidate]:
    threads: dict[int, Candidate] = {}
    replies: dict[int, dict[tuple[str, int], str]] = defaultdict(dict)
    for comment in map(trim_comment, comments):
        if comment["user"]["type"] == "Bot":
            continue
        if parent_id := comment["in_reply_to_id"]:
            gist = clip_to_tokens(
                collapse_whitespace(re.sub(_QUOTES_AND_CODE, " ", comment["body"])), _REPLY_TOKENS
            )
            replies[parent_id][comment["created_at"], comment["id"]] = gist
        elif comment["updated_at"] >= since:
            threads[comment["id"]] = _make_thread_candidate(comment, source)

    joined = []
    for thread_id, thread in threads.items():
        gists = [gist for _, gist in sorted(replies[thread_id].items()) if gist]
        # The first reply answers the comment, and the last says how it ended.
        if len(gists) > 2:
            gists = [gists[0], gists[-1]]
        joined.append(thread._replace(context="\n".join(gists)))
    return sorted(joined, key=_order_by_file)


def _make_thread_candidate(comment: Json, source: str) -> Candidate:
    body = comment["body"]
    suggested = re.search(_SUGGESTION, body)
    url = re.match(THREAD_URL, comment["html_url"])
    thread = Thread(
        url=url[0]
        if url
        else collapse_whitespace(sanitize(comment["html_url"], 50)).replace(" ", "%20"),
        at=collapse_whitespace(comment["created_at"])[:10],
        task=name_pull_request(comment["html_url"]),
        path=collapse_whitespace(sanitize(comment["path"], 60)),
        code=_cut_flagged_lines(comment),
        suggestion=suggested and sanitize(suggested["code"], _CODE_TOKENS, keeps_indent=True),
        can_write=comment["author_association"] in _WITH_WRITE_ACCESS,
    )
    words = join_non_empty("\n", map(str.rstrip, re.sub(_SUGGESTION, "", body).split("\n")))
    return Candidate(
        source, "review", clip_to_tokens(words.strip(), _COMMENT_TOKENS), thread=thread
    )


def _cut_flagged_lines(comment: Json) -> str:
    """Return the code that a comment is on, as it was then. Those lines end the comment's hunk."""
    if comment.get("subject_type") == "file":
        return ""
    first, last = comment.get("original_start_line"), comment.get("original_line")
    if not first:
        first, last = comment.get("start_line"), comment.get("line")
    count = last - first + 1 if first and last and first <= last else 1

    rows = normalize_newlines(comment["diff_hunk"] or "").split("\n")[1:]
    rows = [row for row in rows if row and not row.startswith("\\")]  # "\ No newline at end"
    is_on_old_lines = comment.get("side") == "LEFT" or (rows and rows[-1].startswith("-"))
    other_side = "+" if is_on_old_lines else "-"
    lines = [row[1:] for row in rows if not row.startswith(other_side)]
    if not re.search(r"\w", "".join(lines[-count:])):
        count += _LINES_BEFORE_A_BRACKET
    return "\n".join(lines[-count:])


def _order_by_file(candidate: Candidate) -> tuple[str, ...]:
    assert candidate.thread
    path = candidate.thread.path
    return os.path.splitext(path)[1], path, candidate.thread.url
