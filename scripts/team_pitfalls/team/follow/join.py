"""`init --team`: making a project follow a team, for the first time or in place of another."""

import json
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.names import SETTINGS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import format_count, join_non_empty, read_if_exists
from team_pitfalls.knowledge.layers.naming import resolve_repo_name
from team_pitfalls.knowledge.layers.scope import KnowledgeBase
from team_pitfalls.knowledge.layers.settings import parse_settings
from team_pitfalls.knowledge.layers.team_record import TeamRecord
from team_pitfalls.knowledge.writer.saving import locked
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.team.changes import LessonChange
from team_pitfalls.team.follow.copy import ProjectCopy
from team_pitfalls.team.follow.fetched import FetchedTeam
from team_pitfalls.team.follow.incoming import Incoming
from team_pitfalls.team.follow.sightings import drop_notes
from team_pitfalls.team.merge.all_lessons import Sides
from team_pitfalls.team.merge.one_lesson import Conflict


class Joined(NamedTuple):
    """The files that changed, what changed in the general layer, and what else to tell the user."""

    written: list[Path]
    pulled: list[LessonChange]
    replaced: list[Lesson]
    conflicts: list[Conflict]
    notes: list[str]


def join(base: KnowledgeBase, team: FetchedTeam) -> Joined:
    """Follow a team. If the project already does, even under another URL, this is a sync."""
    with locked(base.folder) as saver:
        copy = ProjectCopy(base)
        is_same_url = base.settings.team_url == team.url and copy.record.commits
        is_same_team = is_same_url or (
            base.follows_a_team and team.find_latest(copy.record.commits)
        )
        if not is_same_team:
            keep_own_lessons(copy, team)
            _copy_repo_layer(copy, team)
        incoming = Incoming(team, copy.record)
        copy.general = incoming.merge(copy.general)
        for repo, key in copy.own.ours:
            if not is_same_team and copy.own.ours[repo, key].active and (None, key) in team.general:
                copy.notes.append(f"This repo's {key} shadows the team's.")

        settings = _put_url(read_if_exists(copy.kb / SETTINGS), base.settings.team_url, team.url)
        written = copy.save(saver, team.commit, team.general, {SETTINGS: settings})
    pulled = [change for change in copy.list_changes() if not change.lesson.repo]
    replaced = list(incoming.replaced.values())
    paths = [copy.kb / path for path in written]
    return Joined(paths, pulled, replaced, copy.general.conflicts, copy.notes)


def keep_own_lessons(copy: ProjectCopy, team: FetchedTeam) -> None:
    """Move to the repo layer each general lesson that nobody meant for this team.

    Those that are unchanged from an earlier team go with it.
    """
    if copy.general.conflicts:
        key = copy.general.conflicts[0].lesson.key
        raise Refusal("conflict", f"{key} is in a conflict. Settle that, and try again.")
    earlier_record = copy.record
    copy.record = TeamRecord.parse("")
    incoming = Incoming(team, copy.record)
    shared = {}
    moved_keys = []
    for id, lesson in copy.general.ours.items():
        if id in team.general and incoming.is_teams_version(lesson):
            shared[id] = team.general[id]._replace(seen=lesson.seen)
        elif not earlier_record.is_as_recorded(lesson):
            copy.adopt(lesson)
            moved_keys.append(lesson.key)
    copy.general = Sides(shared, shared)
    if moved_keys:
        moved = format_count(len(moved_keys), "general lesson")
        copy.notes.append(
            f"Moved {moved} of this project to its repo layer: {', '.join(moved_keys)}"
        )


def _copy_repo_layer(copy: ProjectCopy, team: FetchedTeam) -> None:
    """Copy the team's lessons for this repo, so that its exceptions keep working."""
    aliases = parse_settings(team.files.get(SETTINGS, "")).get("repos", {})
    lessons = team.read_layer(resolve_repo_name(copy.kb.parent, aliases, copy.kb))
    for lesson in drop_notes(lessons).values():
        copy.adopt(lesson)
    if lessons:
        copied = format_count(len(lessons), "lesson")
        copy.notes.append(
            f"Copied the team's {copied} for this repo. From now on, change them here."
        )


def _put_url(settings: str, old_url: str | None, url: str) -> str:
    """Return the settings with the team's URL. People's comments and layout stay."""
    if url == old_url:
        return settings
    literal = json.dumps(url, ensure_ascii=False)
    if old_url is None:
        return join_non_empty("\n\n", [settings.rstrip(), f"[team]\nurl = {literal}\n"])
    for old_literal in json.dumps(old_url, ensure_ascii=False), f"'{old_url}'":
        changed = settings.replace(old_literal, literal)
        if parse_settings(changed)["team"]["url"] == url:
            return changed
    raise Refusal("settings", "remove the [team] table, and try again", SETTINGS)
