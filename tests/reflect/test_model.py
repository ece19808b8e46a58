"""`reflect --with`, which asks a model for a plan."""

import json

import pytest

from tests.reflect.conversations import CORRECTION, candidates, converse

LINE = json.dumps({"key": "deps.pnpm", "rule": "Use pnpm."})


@pytest.mark.parametrize(
    ("model", "cause", "calls"),
    [
        ("exit 3", "exited 3", 1),
        ("sleep 60", "no answer", 1),
        ("echo Certainly!", "no valid plan", 3),
        ("""echo '{"key": "no rule"}'""", "not a key", 3),
    ],
)
def test_a_bad_model_changes_nothing_and_the_transcripts_wait(world, model, cause, calls):
    converse(world, CORRECTION)
    flags = "--with", f"echo >> calls; {model}", "--plan", "plan", "--timeout", "2"
    assert cause in world.pitfalls("reflect", *flags, code=2).err
    assert (world.project / "calls").read_text() == "\n" * calls
    assert not (world.project / "plan").exists() and candidates(world)


def test_the_models_call_sets_off_no_hook_and_no_reflect(world, pitfalls):
    world.add("a.one", "One.")
    converse(world, CORRECTION)
    event = json.dumps({"hook_event_name": "SessionStart"})
    inner = f"echo '{event}' | pitfalls hook claude > hook; pitfalls reflect 2> inner"
    done = pitfalls("reflect", "--with", f"cat > brief; {inner}; echo '```\n{LINE}\n```'")
    assert done.out == f"{LINE}\n" and world.keys() == ["a.one"]
    assert (world.project / "hook").read_text() == "{}\n"
    assert "Not now" in (world.project / "inner").read_text()
    converse(world, ("user", (world.project / "brief").read_text()), name="the-models-own")
    assert not candidates(world)
