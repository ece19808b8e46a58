"""Each shape of secret. The samples are put together here, so that no scanner trips on them."""

import pytest

from team_pitfalls.base.secrets import SHAPES, find_secrets, mask


def fill(length):
    """Return letters and digits that stand for the random part of a secret."""
    return ("A1B2C3" * 20)[:length]


SAMPLES = {
    "a private key": [f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{fill(64)}"],
    "a GitHub token": [f"ghp_{fill(36)}", f"github_pat_{fill(22)}"],
    "a GitLab token": [f"glpat-{fill(20)}"],
    "an AWS key": [f"AKIA{fill(16)}", f"ASIA{fill(16)}", f"aws_secret_access_key = {fill(40)}"],
    "an API key": [f"sk-ant-{fill(32)}", f"sk-{fill(32)}"],
    "a Google key": [f"AIza{fill(35)}", f"GOCSPX-{fill(28)}", f"ya29.{fill(40)}"],
    "a Slack token": [f"xoxb-1{fill(20)}", f"xapp-1{fill(20)}"],
    "a Slack webhook": [f"hooks.slack.com/services/T1/B1/{fill(24)}"],
    "a Stripe key": [f"sk_live_{fill(24)}", f"whsec_{fill(24)}"],
    "a package token": [f"npm_{fill(36)}", f"pypi-AgE{fill(40)}", f"dckr_pat_{fill(27)}"],
    "a model host's token": [f"hf_{fill(34)}", f"gsk_{fill(48)}", f"xai-{fill(60)}"],
    "a cloud key": [f"LTAI{fill(16)}", f"AKID{fill(32)}", f"SG.{fill(22)}.{fill(43)}"],
    "a signed token": [f"eyJ{fill(12)}.eyJ{fill(12)}.{fill(20)}"],
    "a bearer token": [f"Bearer {fill(32)}"],
    "a password in a URL": [f"postgres://app:{fill(10)}@db/shop"],
}


def list_samples():
    for shape, secrets in SAMPLES.items():
        for secret in secrets:
            yield shape, secret


@pytest.mark.parametrize(("shape", "secret"), list(list_samples()))
def test_a_secret_is_found_with_its_shape_and_line_and_is_masked(shape, secret):
    text = f"First line.\nUse {secret} here."

    assert list(find_secrets(text)) == [(shape, 2)]

    masked = mask(text)
    assert fill(6) not in masked
    assert masked.startswith("First line.\nUse ")
    assert masked.endswith(" here.")


def test_every_secret_in_a_text_is_masked():
    assert mask(f"ghp_{fill(36)} and npm_{fill(36)}") == "[secret] and [secret]"


def test_every_shape_has_a_sample():
    assert SAMPLES.keys() == SHAPES.keys()


@pytest.mark.parametrize(
    "text",
    [
        "Tokens start with ghp_ or sk-.",
        "postgres://user:password@host",
        "postgres://user:$DB_PASS1@host",
        "Send it as Bearer YOUR_ACCESS_TOKEN_GOES_RIGHT_HERE_PLEASE",
        f"task-{fill(40)}",
        "-----BEGIN PRIVATE KEY----- starts such a file",
    ],
)
def test_text_that_only_resembles_a_secret_is_left_alone(text):
    assert list(find_secrets(text)) == []
    assert mask(text) == text


@pytest.mark.parametrize("escape", [r"\n", r"\\n", r"\r\n", r"\t", r"\u000a", "%0A", r"\u001b[32m"])
def test_a_token_is_found_after_an_escape(escape):
    assert mask(f"Token:{escape}ghp_{fill(36)}") == f"Token:{escape}[secret]"


@pytest.mark.parametrize(
    "line_break",
    [r"\n", r"\\n", r"\r\n", "%0A", "&#10;", '\\n" +\n  "', "\n+", "\n> ", "\n    12→"],
)
def test_a_private_key_is_masked_whole_however_its_line_ends_are_written(line_break):
    lines = f"-----BEGIN {'PRIVATE'} KEY-----", fill(64), f"{fill(30)}\\/{fill(12)}", f"{fill(6)}=="

    assert mask(f'"key": "{line_break.join(lines)}"') == '"key": "[secret]"'


def test_an_encrypted_private_key_is_found_behind_its_headers():
    headers = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n"

    assert mask(f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{headers}\n{fill(64)}") == "[secret]"
