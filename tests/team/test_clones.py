"""Many clones, exchanging lessons by `sync --push` and by plain Git."""

import random
from collections import Counter

import pytest

from team_pitfalls.team import snapshot
from tests.hook.events import Client
from tests.team.helpers import pull

# Few enough that clones mint the same key unawares.
IDS = [((None, "shop", "订单")[n % 3], f"{area}.k{n}") for area in ("git", "db") for n in range(50)]


def registered(world, name):
    clone = world.colleague(name)
    clone.pitfalls("sync")
    return clone


def exchange(clone, how):
    if how == "sync":
        clone.pitfalls("sync", "--push")
    else:
        pull(clone, how)
        clone.kb_git("push", "-q")


@pytest.mark.slow
def test_eight_clones_end_identical_with_every_sighting_counted_once(world):
    chance, counts, retired = random.Random(7), Counter(), set()
    world.publish()
    clones = [registered(world, f"clone{number}") for number in range(8)]
    ways = "sync", "--no-rebase", "--rebase"
    for _ in range(40):
        clone, plan = chance.choice(clones), []
        held = {id: e.active for id, e in snapshot.lessons(snapshot.on_disk(clone.kb)).items()}
        for _ in range(5):
            own, roll = sorted((id for id in held if held[id]), key=str), chance.random()
            id = chance.choice(own if own and roll < 0.6 else [i for i in IDS if i not in held])
            held[id] = not (own and roll < 0.12)
            if held[id]:
                counts[id] += 1
                fields = {"rule": f"The rule of {id[1]}."}
            else:
                retired.add(id)
                fields = {"op": "retire", "reason": f"Said {clone.kb.name}."}
            plan.append({"repo": id[0], "key": id[1], **fields})
        clone.apply(*plan)
        exchange(chance.choice(clones), chance.choice(ways))
    for clone in [*clones, *clones]:
        exchange(clone, chance.choice(ways))
    assert all(clone.lessons() == clones[0].lessons() for clone in clones)
    assert {clone.kb_git("status", "--porcelain") for clone in clones} == {""}
    clones[0].pitfalls("lint")
    found = clones[0].pitfalls("list", "--all", "--json").json["entries"]
    assert {(e["repo"], e["key"]): e["count"] for e in found} == counts
    assert {(e["repo"], e["key"]) for e in found if e["status"] == "retired"} == retired


@pytest.mark.parametrize("how", ["sync", "--no-rebase", "--rebase"])
def test_three_lessons_on_each_side_make_six(team, how):
    first, second = team
    second.pitfalls("sync")
    for clone in team:
        clone.apply(*({"key": f"a.{clone.kb.name}-{n}", "rule": f"Rule {n}."} for n in range(3)))
        exchange(clone, how)
    exchange(first, how)
    assert len(first.keys()) == 7 and first.lessons() == second.lessons()
    first.pitfalls("lint")


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_plain_git_shows_two_rewordings_as_a_conflict_on_that_lesson(team, how):
    first, second = team
    second.pitfalls("sync")
    for clone, words in (first, "One\nway"), (second, "Another\nway"):
        clone.pitfalls("update", "git.force-push", "--general", "--why", words)
        clone.add(f"git.{clone.kb.name}", f"A neighbour, from {clone.kb.name}.", "--general")
    exchange(first, how)
    assert "git.force-push was changed on both sides" in pull(second, how, code=1).text
    assert second.keys() == ["git.force-push", "git.kb", "git.second"]
    assert second.show("git.force-push")["why"] in ("One\nway", "Another\nway")
    (fault,) = second.pitfalls("lint", "--fix", "--json", code=1).json["faults"]
    assert (fault["code"], fault["key"]) == ("conflict", "git.force-push")


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_lint_fix_resolves_what_git_left_without_the_driver(team, style):
    first, second = team
    second.kb_git("config", "merge.conflictStyle", style)
    for clone in team:
        clone.add("git.force-push", "--general")
        clone.add(f"git.{clone.kb.name}", f"From {clone.kb.name}.", "--general")
    exchange(first, "sync")
    second.kb_git("config", "--remove-section", "merge.pitfalls")
    assert "CONFLICT" in pull(second, "--no-rebase", code=1).out
    second.pitfalls("lint", "--fix")
    assert second.keys() == ["git.force-push", "git.kb", "git.second"]
    assert second.show("git.force-push")["count"] == 3


@pytest.mark.parametrize("first_use", ["write", "hook"])
def test_a_fresh_clone_gets_the_driver_with_its_first_use(team, first_use):
    _, second = team
    second.kb_git("config", "merge.pitfalls.driver", code=1)
    if first_use == "write":
        second.add("git.sign", "Sign.", "--general")
    else:
        Client(second, "claude").start()
    assert "merge-driver" in second.kb_git("config", "merge.pitfalls.driver")


def test_lint_reports_what_a_union_merge_doubled(team):
    first, second = team
    second.write(".git/info/attributes", "*.md merge=union\n", second.kb)
    for clone in team:
        clone.pitfalls("update", "git.force-push", "--general", "--why", f"Says {clone.kb.name}.")
    exchange(first, "sync")
    pull(second, "--no-rebase")
    assert "doubled-field" in second.pitfalls("lint", code=1).out
