"""`reflect --reviews`: saves the comments in a file, which is then read like any named file.

Later pages of the brief thus need no calls to GitHub. The file is deleted once all has been shown.
"""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from team_pitfalls.base.progress_bar import with_progress
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.upkeep.reflect.bookmark import make_state_name
from team_pitfalls.upkeep.reflect.candidate import Tell
from team_pitfalls.upkeep.reflect.github import fetch_comments
from team_pitfalls.upkeep.reflect.threads import trim_comment

FIRST_DAYS = 90
_OVERLAP = timedelta(minutes=10)  # Fetches overlap, since GitHub's clock may differ from ours.
_MAX_REMEMBERED = 20_000


class Download:
    """One repo's fetched comments, and how far earlier runs have come."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._state_name = make_state_name(scope, "reviews.json")
        self._saved = scope.state.load(self._state_name)
        self.file = Path(scope.state.prepare(make_state_name(scope, "comments.json")))

    @property
    def last_run(self) -> float:
        """The time of the last fetch whose comments have all been shown."""
        return float(self._saved.get("finished", 0))

    def fetch(self, since: datetime | None, tell: Tell) -> None:
        """Fill the file, unless part of it is still unshown. With `since`, shown threads return."""
        requested_since = since and format_since(since)
        if self.file.exists() and requested_since in (None, self._saved.get("asked")):
            return
        now = datetime.now(UTC)
        start = now - timedelta(days=FIRST_DAYS)
        if self.last_run:
            start = datetime.fromtimestamp(self.last_run, UTC) - _OVERLAP
        start = since or start
        tell(f"Fetching the review comments since {start:%Y-%m-%d}")

        already_shown = set() if since else set(self._saved.get("shown", []))
        comments = fetch_comments(self._scope.require_project(), format_since(start))
        ids = []
        draft = self.file.with_suffix(".new")
        try:
            with draft.open("w", encoding="utf-8") as stream:
                print("[]", file=stream)  # so that it is a list of comments, even with none
                for comment in with_progress("Fetching comments", comments):
                    if comment["id"] not in already_shown:
                        print(json.dumps(trim_comment(comment)), file=stream)
                        ids.append(comment["id"])
            draft.replace(self.file)
        finally:
            draft.unlink(missing_ok=True)
        self._saved |= {"asked": requested_since, "fetched": now.timestamp(), "waiting": ids}
        self._scope.state.save(self._state_name, self._saved)

    def finish(self) -> None:
        """Record that the whole file was shown. The next run resumes from the time of its fetch."""
        shown = [*self._saved.get("shown", []), *self._saved.get("waiting", [])]
        saved = {"finished": self._saved.get("fetched", 0), "shown": shown[-_MAX_REMEMBERED:]}
        self._scope.state.save(self._state_name, saved)
        self.file.unlink(missing_ok=True)


def format_since(moment: datetime) -> str:
    """A time as the API writes it."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
