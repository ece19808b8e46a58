"""`reflect --with` gives the brief to a model, which is a shell command, and takes its plan."""

import json

import pytest

from tests.upkeep.reflect.conversations import CORRECTION, User, read_candidates, save_conversation


@pytest.mark.parametrize(
    ("model", "cause", "expected_calls"),
    [
        ("exit 3", "exited 3", 1),
        ("sleep 60", "no answer", 1),
        # A model that answers with a bad plan is asked again.
        ("echo Certainly!", "no valid plan", 3),
        ("""echo '{"key": "no rule"}'""", "not a key", 3),
    ],
)
def test_if_the_model_fails_no_plan_is_written_and_the_conversation_stays_unread(
    world, model, cause, expected_calls
):
    save_conversation(world, CORRECTION)
    counting_model = f"echo called >> calls; {model}"

    result = world.pitfalls(
        "reflect", "--with", counting_model, "--plan", "plan", "--timeout", "2", code=2
    )

    assert cause in result.err
    calls = (world.project / "calls").read_text().splitlines()
    assert len(calls) == expected_calls
    assert not (world.project / "plan").exists()
    assert read_candidates(world)


def test_hooks_and_reflect_do_nothing_inside_the_models_own_call(world):
    world.add("a.one", "One.")
    save_conversation(world, CORRECTION)
    event = json.dumps({"hook_event_name": "SessionStart"})
    plan_line = json.dumps({"key": "deps.pnpm", "rule": "Use pnpm."})
    model_steps = [
        "cat > brief",
        f"echo '{event}' | pitfalls hook claude > hook-reply",
        "pitfalls reflect 2> reflect-errors",
        f"echo '```\n{plan_line}\n```'",
    ]

    result = world.pitfalls("reflect", "--with", "; ".join(model_steps))

    assert result.out == f"{plan_line}\n"
    assert world.keys() == ["a.one"]
    assert (world.project / "hook-reply").read_text() == "{}\n"
    assert "Not now" in (world.project / "reflect-errors").read_text()

    # The model's client saves that call as a conversation, which the next run must skip.
    brief = (world.project / "brief").read_text()
    save_conversation(world, User(brief), name="the-models-own")
    assert not read_candidates(world)
