"""How the pre-check spends its budget when not every lesson fits whole."""

import random
from collections import Counter

import pytest

from team_pitfalls.knowledge.precheck.briefing import Briefing
from team_pitfalls.knowledge.precheck.lines import format_name, format_opening
from team_pitfalls.knowledge.precheck.precheck import brief_later, sort_by_importance
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting

OLD = "2024-03-01T10:00:00Z"


def make_plan(count, area="docs", **fields):
    """Make lessons of about 30 tokens each, which were seen long ago."""
    rule = "In module {}, document each public function, and list each change in its notes."
    return [
        {"key": f"{area}.habit-of-module-{number}", "rule": rule.format(number), "at": OLD} | fields
        for number in range(count)
    ]


def run_precheck(world, *args):
    """Return the keys that are shown whole, those that are only named, and the whole answer."""
    summary = world.pitfalls("precheck", *args, "--json").json
    whole = summary["constraints"] + summary["directives"] + summary["consider"]
    return [row["key"] for row in whole], [row["key"] for row in summary["index"]], summary


def test_with_200_directives_all_are_in_view_and_todays_is_whole(world):
    world.apply(*make_plan(200))
    world.add("style.no-emoji", "Never put emoji in any text that we ship.")

    whole, named, summary = run_precheck(world)

    assert whole[0] == "style.no-emoji"
    assert len({*whole, *named}) == 201
    assert 1950 < summary["tokens"] <= 2000


def test_too_many_directives_leave_room_for_the_task_and_the_names_of_the_rest(world):
    facts = make_plan(100, area="env", type="fact")
    world.apply(*make_plan(100), *facts, {"key": "db.x", "rule": "Purple logo.", "type": "fact"})

    whole, named, summary = run_precheck(world, "purple logo")

    assert "db.x" in whole
    assert len(whole) > 20
    assert {fact["key"] for fact in facts} <= set(named)
    assert summary["omitted"] == 0


def test_where_not_all_names_fit_each_area_has_its_count(world):
    term = {"key": "biz.gmv", "rule": "Paid orders.", "terms": ["GMV"], "at": OLD}
    constraint = {"key": "z.last", "rule": "The one constraint.", "level": "constraint", "at": OLD}
    world.apply(*make_plan(600), *make_plan(7, area="env", type="fact"), term, constraint)

    whole, named, summary = run_precheck(world, "chart the GMV")
    text = world.pitfalls("precheck", "chart the GMV").out

    assert {"z.last", "biz.gmv"} < set(whole)
    assert len(whole) + len(named) + summary["omitted"] == 609
    assert f"- docs ({602 - len(whole)}): habit-of-module-" in text
    assert "- env (7): …\n" in text
    assert text.endswith("pitfalls list --area AREA\n")


def test_the_repos_lessons_come_first_and_then_those_seen_most_and_latest():
    def make_lesson(key, repo, *days):
        seen = tuple(Sighting(f"2026-01-0{day}T00:00:00Z", "task", None) for day in days)
        return Lesson(key, repo, "Rule.", seen=seen)

    lessons = [
        make_lesson("d.often", "shop", 1, 2),
        make_lesson("c.new", "shop", 9),
        make_lesson("b.old", "shop", 3),
        make_lesson("a.general", None, 7, 8, 9),
    ]

    assert sort_by_importance(reversed(lessons)) == lessons


def test_lessons_that_tie_are_not_in_the_order_of_their_keys():
    lessons = [Lesson(f"a.k{number:02}", None, "Rule.") for number in range(20)]

    assert sort_by_importance(lessons) not in (lessons, lessons[::-1])


def test_a_name_shows_what_its_key_does_not():
    term = Lesson("biz.order-value", None, "Rule.", terms=("Order value", "客单价"))

    assert format_name(term) == "biz.order-value (客单价)"
    assert format_name(Lesson("db.drop", None, "No.", level="constraint")) == "db.drop (constraint)"


@pytest.mark.parametrize(
    ("rule", "opening"),
    [
        ("Create every index\nconcurrently, or it locks.", "Create every index…"),
        ("Hold amounts as cents.", "Hold amounts as…"),
        ("修改数据库迁移前先备份，否则无法回滚。", "修改数据库迁移前…"),
    ],
)
def test_opening_words_stop_short_of_the_rules_end(rule, opening):
    assert format_opening(Lesson("a.b", None, rule), max_bytes=24) == f"- a.b: {opening}"


@pytest.mark.parametrize("seed", range(40))
def test_any_briefing_fits_its_budget_and_accounts_for_each_lesson_once(seed):
    choose = random.Random(seed)
    area_count = choose.choice([1, 8, 400])
    lessons = []
    for number in range(choose.choice([3, 60, 700])):
        key = f"area{choose.randrange(area_count)}.name-{number}"
        rule = choose.choice(["Word ", "规则"]) * choose.randint(1, 60) + "END"
        lessons.append(Lesson(key, None, rule, level=choose.choice(["constraint", "consider"])))
    budget = choose.choice([1, 30, 300, 2000])

    briefing = brief_later("Title", lessons[::2], lessons[1::2], budget, {})

    assert len(briefing.text.encode()) <= 4 * budget
    assert briefing.text.count("END") == len(briefing.whole)
    assert max(Counter(briefing.whole + briefing.named).values(), default=1) == 1
    assert briefing.omitted == 0 or budget == 1 or "pitfalls list" in briefing.text


def test_areas_that_do_not_fit_are_counted_together():
    lessons = [Lesson(f"area{number}.name", None, "Rule.") for number in range(1000)]

    briefing = Briefing.begin("Title", lessons, budget=500).list_areas()

    assert briefing.tokens < 260
    assert briefing.text.endswith(f"And {1000 - len(briefing.areas)} lessons more: pitfalls list\n")
