"""What the hooks keep on the machine is private, limited, and has nothing that Git ignores."""

import os

import pytest

from team_pitfalls.state import file_copies
from tests.agents.hook.constraints import set_up_watched_project
from tests.agents.hook.events import Client


@pytest.fixture
def agent(world):
    set_up_watched_project(world)
    return Client(world, "claude")


def find_files_with(text, world):
    files = (file for file in world.root.rglob("*") if file.is_file())
    return {file.name for file in files if text.encode() in file.read_bytes()}


def test_an_ignored_file_is_never_copied(world, agent):
    world.write(".gitignore", "local.py\n")
    world.write("local.py", "password = 'quokka'\n")

    agent.edit("local.py")
    agent.script("touch local.py")

    assert find_files_with("quokka", world) == {"local.py"}


def test_only_the_owner_can_enter_the_state_folders_even_if_others_once_could(world, agent):
    folders = world.home / ".local/state/team-pitfalls", world.kb / ".pitfalls"
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o755)

    agent.start()

    assert [folder.stat().st_mode & 0o777 for folder in folders] == [0o700, 0o700]


def test_the_copies_of_release_0_3_are_deleted(world, agent):
    world.write(".git/pitfalls/copies/1f", "password = 'quokka'\n")

    agent.shell("ls")

    assert not find_files_with("quokka", world)


def test_the_copies_of_all_projects_stay_within_one_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(file_copies, "MAX_TOTAL_BYTES", 100)
    sizes = {"large": 90, "small": 10, "medium": 50}
    for project in tmp_path / "shop", tmp_path / "blog":
        project.mkdir()
        for name, size in sizes.items():
            (project / name).write_bytes(b"x" * size)
        for copy in tmp_path.glob("team-pitfalls/copies/*"):
            os.utime(copy, (0, copy.stat().st_mtime - 1))

        file_copies.Copies(project).keep(dict.fromkeys(sizes, "stamp"))

        kept = [
            name
            for name in sizes
            if os.path.exists(file_copies.Copies(project).path(name, "stamp"))
        ]
        assert kept == ["small", "medium"]
        assert sum(copy.stat().st_size for copy in tmp_path.glob("team-pitfalls/copies/*")) <= 100
