"""Ranking, look-alikes and corrections on real lessons, against model-labelled examples."""

from concurrent.futures import ThreadPoolExecutor

from team_pitfalls.reflect.corrections import is_correction
from tests.benchmarks.lessons import read
from tests.world import World


def table(scratch, args):
    corpus = args.corpus
    world = World.create(scratch)
    lessons = {lesson["id"]: lesson for lesson in read(corpus, "lessons")}
    plan = [{"key": e["key"], "rule": e["rule"], "why": e.get("detail")} for e in lessons.values()]
    world.apply(*({**line, "level": "consider"} for line in plan))
    world.pitfalls("lint")
    stored = {e["key"]: e for e in world.pitfalls("list", "--json").json["entries"]}

    def is_whole(line):
        entry = stored[line["key"]]
        return (entry["rule"], entry["why"]) == (
            " ".join(line["rule"].split()),
            line["why"] or None,
        )

    def searched(task):
        return world.keys("search", "--limit=5", task["task"])

    def loaded(task):
        found = world.pitfalls("precheck", task["task"], "--json").json
        return [entry["key"] for entry in found["consider"]]

    def finds(ask):
        return lambda task: any(lessons[id]["key"] in ask(task) for id in task["relevant"])

    def is_named(pair):
        """Add one text, with the lesson that it came from, if any, not counting."""
        twin = lessons.get(pair.get("b_id"), {}).get("key")
        if twin:
            world.pitfalls("retire", twin, "--reason", "For now.")
        similar = world.add("new.lesson", pair["b"], "--level", "consider")["similar"]
        undo = [{"op": "update", "key": twin, "restore": True}] if twin else []
        world.apply({"op": "retire", "key": "new.lesson", "delete": True}, *undo)
        return lessons[pair["a_id"]]["key"] in similar

    tasks, pairs = read(corpus, "tasks"), read(corpus, "duplicates")
    related = [task for task in tasks if task["relevant"] and not task["cross_language"]]
    unrelated = [task for task in tasks if not task["relevant"]]
    across = [task for task in tasks if task["relevant"] and task["cross_language"]]
    yield "Measure", "Target", "Result"
    yield "lessons that come back unchanged", "100%", _share(map(is_whole, plan))
    with ThreadPoolExecutor(2) as pool:
        for name, target, test, cases in [
            ("`search`: a relevant lesson in the top five", "65%", finds(searched), related),
            ("`search`, from the other language", "", finds(searched), across),
            ("`precheck`: a relevant lesson loaded", "55%", finds(loaded), related),
            ("`precheck`: silent on an unrelated task", "75%", lambda t: not loaded(t), unrelated),
        ]:
            yield name, target, _share(pool.map(test, cases))
    for name, target, kinds in [
        ("`add` names a natural or reworded duplicate", "80%", ("natural", "reworded")),
        ("`add` names a paraphrase", "", ("paraphrase",)),
        ("`add` names a distinct lesson (lower is better)", "", ("distinct",)),
    ]:
        yield name, target, _share(is_named(p) for p in pairs if p.get("how", p["label"]) in kinds)
    turns = read(corpus, "turns")
    for name, targets, parts in [
        ("`reflect`", ("85%", "80%"), ("text", "before", "after")),
        ("the prompt hook", ("", ""), ("text",)),
    ]:
        verdicts = [(is_correction(*map(turn.get, parts)), turn["correction"]) for turn in turns]
        yield f"corrections in {name}: recall", targets[0], _share(v for v, t in verdicts if t)
        yield f"corrections in {name}: precision", targets[1], _share(t for v, t in verdicts if v)


def _share(outcomes):
    outcomes = list(outcomes)
    return f"{sum(outcomes) / len(outcomes):.0%} ({sum(outcomes)} of {len(outcomes)})"
