"""`reflect --reviews`: the comments are saved in a file, which is then read as a named one is.

So each page of the brief costs no more calls to GitHub. Once all have been shown, the file goes.
"""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from team_pitfalls.base.progress import with_progress
from team_pitfalls.reflect.candidate import Tell
from team_pitfalls.reflect.github import fetch_comments
from team_pitfalls.reflect.progress import state_name
from team_pitfalls.reflect.threads import keep_what_matters
from team_pitfalls.store.scope import Scope

FIRST_DAYS = 90
_OVERLAP = timedelta(minutes=10)  # GitHub's clock is not ours
_MAX_REMEMBERED = 20_000


class Download:
    """One repo's fetched comments, and how far earlier runs have come."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._name = state_name(scope, "reviews.json")
        self._saved = scope.state.load(self._name)
        self.file = Path(scope.state.prepare(state_name(scope, "comments.json")))

    @property
    def last_run(self) -> float:
        """When the last comments were fetched that have all been shown."""
        return float(self._saved.get("finished", 0))

    def fetch(self, since: datetime | None, tell: Tell) -> None:
        """Fill the file, unless some of it waits to be shown. Naming a date shows threads again."""
        asked = since and format_since(since)
        if self.file.exists() and asked in (None, self._saved.get("asked")):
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
                        print(json.dumps(keep_what_matters(comment)), file=stream)
                        ids.append(comment["id"])
            draft.replace(self.file)
        finally:
            draft.unlink(missing_ok=True)
        self._saved |= {"asked": asked, "fetched": now.timestamp(), "waiting": ids}
        self._scope.state.save(self._name, self._saved)

    def finish(self) -> None:
        """All of the file has been shown. The next run goes on from when it was fetched."""
        shown = [*self._saved.get("shown", []), *self._saved.get("waiting", [])]
        saved = {"finished": self._saved.get("fetched", 0), "shown": shown[-_MAX_REMEMBERED:]}
        self._scope.state.save(self._name, saved)
        self.file.unlink(missing_ok=True)


def format_since(moment: datetime) -> str:
    """A time as the API writes it."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
