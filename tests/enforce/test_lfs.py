"""In a project that uses the real Git LFS, only a file whose content differs has changed."""

import os
import shutil

import pytest

from tests.agents.hook.events import Client
from tests.world import BLOCKS, path_check

pytestmark = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")


@pytest.fixture
def logo(world):
    world.env["PATH"] += os.pathsep + os.path.dirname(shutil.which("git-lfs"))
    world.add("art.keep", "Leave the assets.", *path_check("assets/**", "assets/a"), *BLOCKS)
    world.git("lfs", "install", "--local")
    world.git("lfs", "track", "*.png")
    logo = world.write("assets/logo.png", b"\0a picture\r\n")
    world.commit()
    assert "oid sha256" in world.git("show", "HEAD:assets/logo.png")
    return logo


def test_a_touched_file_is_no_change(world, logo):
    agent = Client(world, "claude")

    assert "art.keep" not in agent.script(f"touch -t 202001010000 {logo}").context
    assert not agent.shell("git commit -am Work").block
    world.pitfalls("check")


def test_other_content_of_the_same_size_is_a_change(world, logo):
    logo.write_bytes(b"\0a drawing\r\n")

    assert "art.keep" in Client(world, "claude").shell("git commit -am Work").block
    world.pitfalls("check", code=1)
