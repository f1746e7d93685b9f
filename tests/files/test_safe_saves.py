"""A save replaces a file whole or not at all, and changes nothing else about it."""

import os
import signal
import subprocess
import sys

import pytest

import rollwright as rw
from rollwright._files.saving import save_all

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions, signals and limits")

OLD = '# mine\nruleset = "strife"\nstrength = 15\n'


@pytest.fixture
def path(tmp_path):
    (tmp_path / "hero.toml").write_text(OLD)
    return tmp_path / "hero.toml"


def save_in_child(path, sabotage):
    script = f"""
import os, resource, signal, sys
import rollwright as rw
hero, save = rw.load(sys.argv[1]).replace(name="x" * 5000), rw.save
{sabotage}
try:
    save(hero, sys.argv[1])
except rw.FileError as error:
    print(error)
"""
    return subprocess.run([sys.executable, "-B", "-c", script, path], capture_output=True, text=True)


def test_running_out_of_room_leaves_the_old_file(path):
    ran = save_in_child(path, "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    assert ran.stdout.startswith(f"cannot write {path}")
    assert path.read_text() == OLD
    assert list(path.parent.iterdir()) == [path]


def test_being_killed_leaves_the_old_file(path):
    ran = save_in_child(path, "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)")
    assert ran.returncode == -signal.SIGKILL
    assert path.read_text() == OLD


def test_one_failure_saves_none_of_several(path):
    hurt = rw.load(path).replace(hp=1)
    with pytest.raises(rw.FileError, match="missing"):
        save_all({path: hurt, path.parent / "missing" / "foe.toml": hurt})
    assert path.read_text() == OLD
    assert list(path.parent.iterdir()) == [path]


def test_permissions_and_symlinks_stay(path):
    path.chmod(0o640)
    link = path.with_name("link.toml")
    link.symlink_to(path.name)
    rw.save(rw.load(link).replace(hp=1), link)
    assert link.is_symlink()
    assert (rw.load(path).hp, path.stat().st_mode & 0o777) == (1, 0o640)


def test_a_new_file_has_the_usual_permissions(path):
    rw.save(rw.load(path), path.with_name("new.toml"))
    assert path.with_name("new.toml").stat().st_mode == path.stat().st_mode


def test_a_folder_is_not_replaced(path):
    path.with_name("folder.toml").mkdir()
    with pytest.raises(rw.FileError, match="not an ordinary file"):
        rw.save(rw.load(path), path.with_name("folder.toml"))
