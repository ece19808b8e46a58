"""Each shape of secret. The samples are put together here, so that no scanner trips on them."""

import pytest

from team_pitfalls.base.secrets import SHAPES, find_secrets, mask


def noise(length):
    return ("A1B2C3" * 20)[:length]


SAMPLES = {
    "a private key": [f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{noise(64)}"],
    "a GitHub token": [f"ghp_{noise(36)}", f"github_pat_{noise(22)}"],
    "a GitLab token": [f"glpat-{noise(20)}"],
    "an AWS key": [f"AKIA{noise(16)}", f"ASIA{noise(16)}", f"aws_secret_access_key = {noise(40)}"],
    "an API key": [f"sk-ant-{noise(32)}", f"sk-{noise(32)}"],
    "a Google key": [f"AIza{noise(35)}", f"GOCSPX-{noise(28)}", f"ya29.{noise(40)}"],
    "a Slack token": [f"xoxb-1{noise(20)}", f"xapp-1{noise(20)}"],
    "a Slack webhook": [f"hooks.slack.com/services/T1/B1/{noise(24)}"],
    "a Stripe key": [f"sk_live_{noise(24)}", f"whsec_{noise(24)}"],
    "a package token": [f"npm_{noise(36)}", f"pypi-AgE{noise(40)}", f"dckr_pat_{noise(27)}"],
    "a model host's token": [f"hf_{noise(34)}", f"gsk_{noise(48)}", f"xai-{noise(60)}"],
    "a cloud key": [f"LTAI{noise(16)}", f"AKID{noise(32)}", f"SG.{noise(22)}.{noise(43)}"],
    "a signed token": [f"eyJ{noise(12)}.eyJ{noise(12)}.{noise(20)}"],
    "a bearer token": [f"Bearer {noise(32)}"],
    "a password in a URL": [f"postgres://app:{noise(10)}@db/shop"],
}


@pytest.mark.parametrize(
    ("shape", "secret"), [(shape, each) for shape, samples in SAMPLES.items() for each in samples]
)
def test_a_secret_is_named_with_its_line_and_masked(shape, secret):
    text = f"First line.\nUse {secret} here."
    assert list(find_secrets(text)) == [(shape, 2)]
    assert noise(6) not in mask(text)
    assert mask(text).startswith("First line.\nUse ") and mask(text).endswith(" here.")


def test_every_secret_in_a_text_is_masked():
    assert mask(f"ghp_{noise(36)} and npm_{noise(36)}") == "[secret] and [secret]"


def test_every_shape_has_a_sample():
    assert SAMPLES.keys() == SHAPES.keys()


@pytest.mark.parametrize(
    "text",
    [
        "Tokens start with ghp_ or sk-.",
        "postgres://user:password@host",
        "postgres://user:$DB_PASS1@host",
        "Send it as Bearer YOUR_ACCESS_TOKEN_GOES_RIGHT_HERE_PLEASE",
        f"task-{noise(40)}",
        "-----BEGIN PRIVATE KEY----- starts such a file",
    ],
)
def test_talk_of_secrets_is_left_alone(text):
    assert (list(find_secrets(text)), mask(text)) == ([], text)
