"""The lessons that the benchmarks run on, as lines of a plan."""

import json
import random
from itertools import cycle, product

AREAS = [
    *("api", "auth", "build", "cache", "ci", "config", "db", "deploy", "deps", "docs"),
    *("git", "i18n", "logs", "net", "perf", "queue", "release", "style", "test", "ui"),
]
COMMON = "the a before after when use never always run check in of with not and to"
TOPICS = "retry checkout migration database payment timeout index schema token lockfile"
HANZI = "订单支付缓存数据库迁移备份测试部署接口超时重试配置日志权限队列索引提交分支构建依赖版本"
SYLLABLES = "ka lo mi ren sta vor qui bel dan ex fu gri hop jun nel pra"


def read(corpus, name):
    return [json.loads(line) for line in (corpus / f"{name}.jsonl").read_bytes().splitlines()]


def lessons(size, corpus=None):
    """1,000 general ones, 50 with checks of all kinds and 10 directives; the rest over 45 repos."""
    chance = random.Random(1)
    real = corpus and cycle((e["rule"], e.get("detail")) for e in read(corpus, "lessons"))
    coined = map("".join, product(SYLLABLES.split(), repeat=3))
    words = [*COMMON.split(), *TOPICS.split(), *coined]
    zipf = [1 / rank for rank in range(1, len(words) + 1)]

    def sentence(length, chinese):
        if chinese:
            return "".join(chance.choices(HANZI, k=2 * length)) + "。"
        return " ".join(chance.choices(words, zipf, k=length)).capitalize() + "."

    for n in range(size):
        rule, why = next(real) if real else (sentence(k, n % 4 == 0) for k in (20, 25))
        line = {"key": f"{AREAS[n % len(AREAS)]}.lesson-{n}", "rule": rule, "why": why}
        line |= {"repo": None if n < 1000 else "shop" if n % 45 == 0 else f"repo{n % 45}"}
        line |= {"tags": chance.sample(words[30:], 2), "level": "consider"}
        line["when"] = [sentence(5, chinese) for chinese in (False, False, False, True, True)]
        if n < 50:
            line |= {"rule": f"Never do thing {n}.", "level": "constraint", "check": _check(n)}
        elif n < 60:
            line["level"] = "directive"
        yield line


def _check(n):
    """Five of each kind."""
    folder, tool = f"vendor{n}", f"tool{n}"
    kind, pattern, catches, allows, more = [
        ("path", f"{folder}/**", f"{folder}/a", "a", {}),
        ("command", f"{tool} push --force|-f", f"{tool} push -f", "ls", {}),
        ("text", rf"debug{n}\(", f"debug{n}()", "a", {}),
        ("code", f"trace{n}($$$)", f"trace{n}(a)", "a", {"lang": "python"}),
        ("tool", "read", f"read key{n}", "read a", {"matching": f"key{n}$"}),
        ("message", "^[A-Za-z]", "1", "a", {}),
        ("forbid-message", f"wip{n}", f"wip{n}", "a", {}),
        ("evidence", f"{tool} ship", f"{tool} ship", "ls", {"require": f"make check{n}"}),
        ("together", f"{folder}/**", f"{folder}/a", "a", {"require": "docs/**"}),
        ("read-first", f"{folder}/**", f"{folder}/a", "a", {"require": f"GUIDE{n}.md"}),
    ][n % 10]
    return {"kind": kind, "patterns": [pattern], "catches": [catches], "allows": [allows], **more}


def text_checks(size):
    for n in range(size):
        check = {"kind": "text", "patterns": [rf"\b(debug|trace){n}\(|[Oo]ld{n}\b"]}
        check |= {"catches": [f"debug{n}()"], "allows": ["a"]}
        yield {"key": f"{AREAS[n % len(AREAS)]}.text-{n}", "rule": f"No {n}.", "check": check}


def without_later_parts(line):
    """A line as release 3ee14c9 takes it."""
    is_plain = line.get("check", {}).get("kind") in (
        "command",
        "path",
        "text",
        "message",
        "evidence",
    )
    return {name: line[name] for name in line if name != "when" and (name != "check" or is_plain)}
