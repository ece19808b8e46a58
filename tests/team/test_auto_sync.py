"""A lesson reaches a teammate who types nothing."""

import os
import time

from tests.hook.events import Client
from tests.world import BLOCKS, NPM, eventually


def test_one_persons_correction_is_a_denial_in_anothers_conversation(team):
    first, second = team
    chat = Client(first, "claude")
    chat.start()
    assert "pitfalls add" in chat.prompt("No, we use bun here.").context
    first.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    first.pitfalls("sync", "--push")

    second.add("me.draft", "Not for the team yet.")
    second.pitfalls("install", "codex", "--auto-sync")
    later = Client(second, "codex", "two")
    later.start()
    assert "Use bun." in eventually(lambda: later.shell("npm i").block)
    assert "me.draft" not in first.git("log", "-p", "--all", cwd=first.root / "remote.git")


def test_a_conflict_changes_nothing_and_is_told_once(team):
    first, second = team
    first.pitfalls("update", "git.force-push", "--general", "--rule", "Theirs.")
    first.pitfalls("sync", "--push")
    second.pitfalls("update", "git.force-push", "--general", "--rule", "Mine.")
    before = second.lessons()
    second.pitfalls("install", "claude", "--auto-sync")
    chat = Client(second, "claude")
    said = chat.send("SessionStart", source="startup").notice
    assert "git.force-push" in (said or eventually(lambda: chat.shell("ls").notice))
    assert not chat.shell("ls").notice
    assert second.lessons() == before


def test_no_sync_starts_without_the_flag_or_soon_after_the_last(team, monkeypatch):
    from team_pitfalls.hook import auto_sync
    from team_pitfalls.store.scope import find_scope

    _, second = team
    started = []
    monkeypatch.setenv("XDG_CONFIG_HOME", str(second.home / ".config"))
    monkeypatch.setattr(auto_sync, "start_detached", lambda *args: started.append(args))
    scope = find_scope(str(second.project), str(second.kb))

    auto_sync.sync_if_due(scope)
    assert not started
    second.pitfalls("install", "claude", "--auto-sync")
    auto_sync.sync_if_due(scope)
    assert len(started) == 1
    second.pitfalls("sync")
    auto_sync.sync_if_due(scope)
    assert len(started) == 1


def test_a_sync_that_has_failed_for_a_week_is_told_and_the_reminder_stays(team):
    _, second = team
    second.pitfalls("sync")
    (second.root / "remote.git").rename(second.root / "moved.git")
    second.pitfalls("sync", "--unattended")
    chat = Client(second, "claude")
    assert not chat.shell("ls").notice

    long_ago = time.time() - 30 * 86400
    os.utime(second.kb / ".git/FETCH_HEAD", (long_ago, long_ago))
    for is_first in True, False:
        second.pitfalls("sync", "--unattended")
        assert ("pitfalls sync" in chat.shell("ls").notice) == is_first
    assert "Not synced for 30 days" in second.pitfalls("precheck").out
