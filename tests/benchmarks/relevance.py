"""Ranking, look-alikes and corrections on real lessons, against model-labelled examples.

A third of the examples is set aside by its ids. Nothing was tuned on that third.
"""

from collections import defaultdict
from zlib import crc32

from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.precheck import select_relevant_keys
from team_pitfalls.recall.ranking import find_look_alikes, rank
from team_pitfalls.reflect.corrections import is_correction
from team_pitfalls.store.cache import build_memory_layer
from tests.benchmarks.bm25 import plain_bm25
from tests.benchmarks.lessons import read


def table(scratch, args):
    tuned, aside = (list(Corpus(args.corpus, is_aside).rows()) for is_aside in (False, True))
    yield "Measure", "Target", "Set aside", "Tuned on"
    for (name, target, result), (_, _, fitted) in zip(aside, tuned, strict=True):
        yield name, target, result, fitted


class Pool:
    def __init__(self, lessons):
        self.lessons = list(lessons)
        self.layers = [build_memory_layer(None, self.lessons)]

    def ranked(self, task):
        return rank(self.layers, self.lessons, task["task"])

    def searched(self, task):
        return [match.lesson.key for match in self.ranked(task)[:5]]

    def loaded(self, task):
        return select_relevant_keys(self.ranked(task))


class Corpus:
    def __init__(self, folder, is_aside):
        self.folder, self.is_aside = folder, is_aside
        phrases = {row["id"]: tuple(row["when"]) for row in read(folder, "when")}
        self.by_id, by_repo = {}, defaultdict(list)
        for row in read(folder, "lessons"):
            fields = {"level": "consider", "why": row.get("detail"), "when": phrases[row["id"]]}
            self.by_id[row["id"]] = Lesson(row["key"], None, row["rule"], **fields)
            by_repo[row["repo"]].append(self.by_id[row["id"]])
        self.phrased = Pool(self.by_id.values())
        self.bare = Pool(lesson._replace(when=()) for lesson in self.by_id.values())
        self.repos = {repo: Pool(lessons) for repo, lessons in by_repo.items()}

    def examples(self, name):
        rows = read(self.folder, name)
        return [row for row in rows if (crc32(row["id"].encode()) % 3 == 0) == self.is_aside]

    def wanted(self, task):
        return {self.by_id[id].key for id in task["relevant"]}

    def rows(self):
        yield from self.search()
        yield from self.precheck()
        yield from self.duplicates()
        yield from self.corrections()

    def search(self):
        tasks = [task for task in self.examples("tasks") if task["relevant"]]
        same = [task for task in tasks if not task["cross_language"]]
        across = [task for task in tasks if task["cross_language"]]
        for name, target, ask, cases in [
            ("`search`: a relevant lesson in the top five", "90%", self.phrased.searched, same),
            ("the same, from the other language", "", self.phrased.searched, across),
            ("the same, with no phrases", "as BM25", self.bare.searched, same),
            ("plain BM25, with no phrases", "", plain_bm25(self.bare.lessons), same),
        ]:
            yield name, target, _share(self.wanted(task) & set(ask(task)) for task in cases)

    def precheck(self):
        for origin, name, targets in [
            ("written", "`precheck`", ("80%", "65%", "under 1")),
            ("commit", "on commit subjects", ("", "", "")),
        ]:
            tasks = [task for task in self.examples("repo-tasks") if task["origin"] == origin]
            runs = [(self.repos[task["repo"]].loaded(task), self.wanted(task)) for task in tasks]
            found = _share(loaded & wanted for loaded, wanted in runs if wanted)
            silent = _share(not loaded for loaded, wanted in runs if not wanted)
            needless = sum(len(loaded - wanted) for loaded, wanted in runs) / len(runs)
            yield f"{name}: a relevant lesson loaded", targets[0], found
            yield f"{name}: silent where none is relevant", targets[1], silent
            yield f"{name}: needless lessons for a task", targets[2], f"{needless:.2f}"

    def duplicates(self):
        def is_named(pair, pool):
            """Add one text, with the lesson that it came from, if any, not counting."""
            twin = self.by_id.get(pair.get("b_id"))
            others = [each for each in pool.lessons if not twin or each.key != twin.key]
            when = twin.when if twin and pool is self.phrased else ()
            named = find_look_alikes(
                pool.layers, others, Lesson("new.one", None, pair["b"], when=when)
            )
            return self.by_id[pair["a_id"]].key in [each.key for each in named]

        for name, target, pool, kinds in [
            (
                "`add` names a reworded duplicate, with no phrases",
                "80%",
                self.bare,
                ("natural", "reworded"),
            ),
            ("`add` names a paraphrase", "", self.phrased, ("paraphrase",)),
            ("`add` names a distinct lesson (lower is better)", "", self.phrased, ("distinct",)),
        ]:
            pairs = [
                each
                for each in self.examples("duplicates")
                if each.get("how", each["label"]) in kinds
            ]
            yield name, target, _share(is_named(pair, pool) for pair in pairs)

    def corrections(self):
        turns = self.examples("turns")
        for name, after in (
            ("the prompt hook", lambda turn: ""),
            ("`reflect`", lambda turn: turn["after"]),
        ):
            verdicts = [
                (is_correction(turn["text"], after(turn)), turn["correction"]) for turn in turns
            ]
            yield f"corrections in {name}: recall", "75%", _share(v for v, t in verdicts if t)
            yield f"corrections in {name}: precision", "80%", _share(t for v, t in verdicts if v)
        tasks = self.examples("tasks") + self.examples("repo-tasks")
        taken = _share(is_correction(task["task"]) for task in tasks)
        yield "tasks taken for a correction", "2% at most", taken


def _share(outcomes):
    outcomes = list(map(bool, outcomes))
    return f"{sum(outcomes) / len(outcomes):.0%} ({sum(outcomes)} of {len(outcomes)})"
