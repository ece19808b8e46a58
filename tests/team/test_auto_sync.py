"""With `--auto-sync`, the start of a conversation pulls the team's lessons in the background."""

import os
import time

from team_pitfalls.agents.hook import auto_sync
from team_pitfalls.knowledge.layers.scope import find_scope
from tests.agents.hook.events import Client
from tests.team.helpers import read_remote_history
from tests.world import BLOCKS, NPM, eventually

SECONDS_PER_DAY = 86400


def test_one_persons_correction_blocks_the_command_in_a_colleagues_conversation(team):
    first, second = team
    first_chat = Client(first, "claude")
    first_chat.start()
    assert "pitfalls add" in first_chat.prompt("No, we use bun here.").context
    first.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    first.pitfalls("sync", "--push")

    second.add("me.draft", "Not for the team yet.")
    second.pitfalls("install", "codex", "--auto-sync")
    second_chat = Client(second, "codex", session="two")
    second_chat.start()

    denial = eventually(lambda: second_chat.shell("npm i").block)
    assert "Use bun." in denial
    # The background sync only pulls.
    assert "me.draft" not in read_remote_history(first)


def test_a_conflict_changes_nothing_and_is_reported_once(team):
    first, second = team
    first.pitfalls("update", "git.force-push", "--general", "--rule", "Theirs.")
    first.pitfalls("sync", "--push")
    second.pitfalls("update", "git.force-push", "--general", "--rule", "Mine.")
    lessons_before = second.lessons()
    second.pitfalls("install", "claude", "--auto-sync")
    chat = Client(second, "claude")

    # The notice comes with the first hook that runs after the background sync has ended.
    notice = chat.send("SessionStart", source="startup").notice
    if not notice:
        notice = eventually(lambda: chat.shell("ls").notice)

    assert "git.force-push" in notice
    assert not chat.shell("ls").notice
    assert second.lessons() == lessons_before


def test_no_sync_starts_without_the_flag_or_soon_after_the_last_sync(team, monkeypatch):
    _, clone = team
    started_syncs = []
    monkeypatch.setenv("XDG_CONFIG_HOME", str(clone.home / ".config"))
    monkeypatch.setattr(auto_sync, "start_detached", lambda *args: started_syncs.append(args))
    scope = find_scope(str(clone.project), str(clone.kb))

    auto_sync.sync_if_due(scope)
    assert not started_syncs

    clone.pitfalls("install", "claude", "--auto-sync")
    auto_sync.sync_if_due(scope)
    assert len(started_syncs) == 1

    clone.pitfalls("sync")
    auto_sync.sync_if_due(scope)
    assert len(started_syncs) == 1


def test_an_unreachable_remote_is_reported_once_after_a_week_and_precheck_keeps_reminding(team):
    _, clone = team
    chat = Client(clone, "claude")
    clone.pitfalls("sync")
    (clone.root / "remote.git").rename(clone.root / "moved.git")

    clone.pitfalls("sync", "--unattended")
    assert not chat.shell("ls").notice

    # The age of FETCH_HEAD is the time since the last sync that worked.
    a_month_ago = time.time() - 30 * SECONDS_PER_DAY
    os.utime(clone.kb / ".git/FETCH_HEAD", (a_month_ago, a_month_ago))
    clone.pitfalls("sync", "--unattended")
    assert "pitfalls sync" in chat.shell("ls").notice

    clone.pitfalls("sync", "--unattended")
    assert "pitfalls sync" not in chat.shell("ls").notice
    assert "Not synced for 30 days" in clone.pitfalls("precheck").out
