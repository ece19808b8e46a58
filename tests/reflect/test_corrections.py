"""What reads as a correction."""

import pytest

from team_pitfalls.reflect.corrections import is_correction


@pytest.mark.parametrize(
    "turn",
    [
        "no, pnpm",
        "Don’t touch the lockfile",
        "you forgot the changelog",
        "the fixtures go in testdata",
        "tabs, not spaces",
        "why did you delete my comments?",
        "不对，金额用分",
        "以后提交前先跑测试",
        "别改生成的文件",
    ],
)
def test_a_correction(turn):
    assert is_correction(turn)


@pytest.mark.parametrize(
    "turn",
    [
        "no problem, carry on",
        "add a test that we never charge twice",
        'the banner should say "do not reply"',
        "Error: this is not a function",
        "what's wrong with the build?",
        "没错，继续",
        "这两个接口有什么区别？",
    ],
)
def test_not_a_correction(turn):
    assert not is_correction(turn)


def test_the_agents_reply_tells_a_bare_statement_from_an_answer():
    assert is_correction("port 8443", "I set the port to 80.", "Switching to 8443.")
    assert not is_correction("port 8443", "Which port is it?", "Trying 8443.")
