"""The lessons that the benchmarks run on, as lines of a plan."""

import json
import random
from itertools import cycle, product

AREAS = [
    *("api", "auth", "build", "cache", "ci", "config", "db", "deploy", "deps", "docs"),
    *("git", "i18n", "logs", "net", "perf", "queue", "release", "style", "test", "ui"),
]
COMMON_WORDS = "the a before after when use never always run check in of with not and to"
TOPICS = "retry checkout migration database payment timeout index schema token lockfile"
HANZI = "订单支付缓存数据库迁移备份测试部署接口超时重试配置日志权限队列索引提交分支构建依赖版本"
SYLLABLES = "ka lo mi ren sta vor qui bel dan ex fu gri hop jun nel pra"

GENERAL_LESSONS = 1000
CONSTRAINTS = 50
DIRECTIVES = 10
REPOS = 45
LINES_PER_PLAN = 2500


def read_corpus(folder, name):
    lines = (folder / f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def apply_plan(world, plan):
    """Save the lessons, in parts that are within the limit of a plan's size."""
    for start in range(0, len(plan), LINES_PER_PLAN):
        world.apply(*plan[start : start + LINES_PER_PLAN])


class TextGenerator:
    """Seeded sentences, in which the n-th word is n times as rare as the first."""

    def __init__(self):
        self.random = random.Random(1)
        invented_words = ["".join(parts) for parts in product(SYLLABLES.split(), repeat=3)]
        self.words = [*COMMON_WORDS.split(), *TOPICS.split(), *invented_words]
        self.weights = [1 / rank for rank in range(1, len(self.words) + 1)]

    def make_sentence(self, length, in_chinese):
        if in_chinese:
            return "".join(self.random.choices(HANZI, k=2 * length)) + "。"
        words = self.random.choices(self.words, self.weights, k=length)
        return " ".join(words).capitalize() + "."

    def make_tags(self):
        return self.random.sample(self.words[30:], 2)

    def make_phrases(self):
        """Three in English, and two in Chinese."""
        return [self.make_sentence(5, in_chinese=number >= 3) for number in range(5)]


def make_lessons(count, corpus=None):
    """With a corpus, the rules and reasons are its own. A quarter of the others are in Chinese."""
    generator = TextGenerator()
    real_lessons = cycle(read_corpus(corpus, "lessons")) if corpus else None
    plan = []
    for number in range(count):
        if real_lessons:
            real_lesson = next(real_lessons)
            rule = real_lesson["rule"]
            why = real_lesson.get("detail")
        else:
            in_chinese = number % 4 == 0
            rule = generator.make_sentence(20, in_chinese)
            why = generator.make_sentence(25, in_chinese)
        line = {
            "key": f"{_choose_area(number)}.lesson-{number}",
            "rule": rule,
            "why": why,
            "repo": _choose_repo(number),
            "tags": generator.make_tags(),
            "level": "consider",
            "when": generator.make_phrases(),
        }
        if number < CONSTRAINTS:
            line["rule"] = f"Never do thing {number}."
            line["level"] = "constraint"
            line["check"] = _make_check_of_some_kind(number)
        elif number < CONSTRAINTS + DIRECTIVES:
            line["level"] = "directive"
        plan.append(line)
    return plan


def make_text_check_lessons(count, repo):
    plan = []
    for number in range(count):
        regex = rf"\b(debug|trace){number}\(|[Oo]ld{number}\b"
        check = _make_check("text", regex, f"debug{number}()", "a")
        key = f"{_choose_area(number)}.text-{number}"
        plan.append({"key": key, "rule": f"No {number}.", "check": check, "repo": repo})
    return plan


def _choose_area(number):
    return AREAS[number % len(AREAS)]


def _choose_repo(number):
    if number < GENERAL_LESSONS:
        return None
    if number % REPOS == 0:
        return "shop"
    return f"repo{number % REPOS}"


def _make_check_of_some_kind(number):
    folder = f"vendor{number}"
    tool = f"tool{number}"
    checks = [
        _make_check("path", f"{folder}/**", f"{folder}/a", "a"),
        _make_check("command", f"{tool} push --force|-f", f"{tool} push -f", "ls"),
        _make_check("text", rf"debug{number}\(", f"debug{number}()", "a"),
        _make_check("code", f"trace{number}($$$)", f"trace{number}(a)", "a", lang="python"),
        _make_check("tool", "read", f"read key{number}", "read a", matching=f"key{number}$"),
        _make_check("message", "^[A-Za-z]", "1", "a"),
        _make_check("forbid-message", f"wip{number}", f"wip{number}", "a"),
        _make_check("evidence", f"{tool} ship", f"{tool} ship", "ls", require=f"make t{number}"),
        _make_check("together", f"{folder}/**", f"{folder}/a", "a", require="docs/**"),
        _make_check("read-first", f"{folder}/**", f"{folder}/a", "a", require=f"GUIDE{number}.md"),
    ]
    return checks[number % len(checks)]


def _make_check(kind, pattern, caught, allowed, **options):
    check = {"kind": kind, "patterns": [pattern], "catches": [caught], "allows": [allowed]}
    return check | options
