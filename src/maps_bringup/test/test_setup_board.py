"""hardware/setup-board.sh in a scratch clone. The programs that change the machine only log their calls."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
# What each does after it has logged its call.
PROGRAMS = dict.fromkeys(("apt-get", "chown", "ros2", "rosdep", "udevadm", "useradd", "usermod"), "") | {
    "colcon": "touch install/setup.bash",
    "id": 'case $1 in -u) echo 1000;; -un) echo ada;; *) grep -q ^useradd "$LOG";; esac',
    "python3": 'while [ $# -gt 1 ]; do [ "$1" != --target ] || mkdir -p "$2/mcap"; shift; done',
    "sudo": 'exec "$@"',
    "systemctl": '[ "$1" != is-active ]',
}


class Board:
    def __init__(self, folder):
        self.folder, self.clone, self.etc = folder, folder / "my clone", folder / "etc"
        for name in ("hardware", "config/rigs"):
            shutil.copytree(ROOT / name, self.clone / name)
        self.write("my clone/src/maps_core/package.xml")
        self.write("jazzy/setup.bash")
        for name, body in PROGRAMS.items():
            self.program(name, body)

    def write(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def program(self, name, body):
        self.write(f"bin/{name}", f'#!/bin/sh\necho "{name} $*" >>"$LOG"\n{body}\n').chmod(0o755)

    def set_up(self, *options, status=0, **more):
        environment = {
            "PATH": f"{self.folder}/bin{os.pathsep}{os.defpath}",
            "LOG": str(self.folder / "log"),
            "DESTDIR": str(self.folder),
            "ROS_PREFIX": str(self.folder / "jazzy"),
        }
        command = [self.clone / "hardware/setup-board.sh", *options]
        done = subprocess.run(command, env=environment | more, cwd="/", capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    def calls(self, start):
        log = self.folder / "log"
        return (
            [line for line in log.read_text().splitlines() if line.startswith(start)] if log.exists() else []
        )

    def refusal(self, *options, **more):
        (line,) = self.set_up(*options, status=2, **more).stderr.splitlines()
        assert not self.calls("sudo")
        return line


@pytest.fixture
def board():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # other users cannot read pytest's own
        Path(folder).chmod(0o755)
        yield Board(Path(folder))


def test_it_installs_and_builds_but_adds_no_service_unasked(board):
    board.set_up()
    order = board.calls(("rosdep", "python3 -m pip", "colcon", "ros2", "udevadm trigger"))
    assert [" ".join(call.split()[:2]) for call in order] == [
        "rosdep init",
        "rosdep update",
        "rosdep install",
        "python3 -m",
        "colcon build",
        "ros2 launch",
        "udevadm trigger",
    ]
    assert (board.etc / "udev/rules.d/99-maps.rules").read_text() == (
        ROOT / "hardware/99-maps.rules"
    ).read_text()
    assert board.calls("sudo usermod") == ["sudo usermod --append --groups dialout,video,i2c ada"]
    assert not (board.etc / "systemd").exists()
    assert not board.calls(("useradd", "sudo colcon", "sudo python3", "sudo rosdep update"))


def test_pip_installs_only_the_listed_libraries_into_a_package_of_the_workspace(board):
    board.set_up("--only", "dependencies")
    (pip,) = board.calls("python3 -m pip")
    assert "--no-deps" in pip.split()
    prefix = board.clone / "install/maps_pip"
    assert (prefix / "share/colcon-core/packages/maps_pip").is_file()
    action, variable, folder = (prefix / "share/maps_pip/package.dsv").read_text().strip().split(";")
    assert (action, variable) == ("prepend-non-duplicate", "PYTHONPATH")
    assert (prefix / folder / "mcap").is_dir()
    assert not board.calls(("colcon", "udevadm"))


def test_the_service_is_enabled_for_this_clone_but_not_started(board):
    board.set_up("--service")
    assert f'WORKSPACE="{board.clone}"' in (board.etc / "maps/maps.env").read_text().splitlines()
    for name in ("etc/maps/maps.nft", "etc/systemd/system/maps.service", "var/lib/maps/rig.yaml"):
        assert (board.folder / name).is_file()
    assert board.calls("sudo systemctl") == ["sudo systemctl daemon-reload", "sudo systemctl enable maps"]


def test_an_upgrade_keeps_the_owners_files_and_drops_the_old_build(board):
    board.set_up("--service")
    edited = [
        board.write(name, "mine") for name in ("var/lib/maps/rig.yaml", "etc/udev/rules.d/99-maps.rules")
    ]
    settings = board.write("etc/maps/maps.env", "WORKSPACE=/old\nBOARD=optics")
    stale = [board.write(f"my clone/install/{name}/old.py") for name in ("maps_core", "maps_pip/python")]
    said = board.set_up("--service").stdout
    assert all(path.read_text() == "mine" and f"Kept your {path}" in said for path in edited)
    assert settings.read_text() == f'WORKSPACE="{board.clone}"\nBOARD=optics\n'
    assert not any(path.exists() for path in stale)
    assert len(board.calls("useradd")) == 1


def test_a_failed_download_names_its_step_and_leaves_the_working_install(board):
    board.set_up()
    board.program("python3", "exit 1")
    assert '"dependencies" failed' in board.set_up(status=1).stderr
    assert (board.clone / "install/maps_pip/python/mcap").is_dir()
    assert len(board.calls("colcon")) == 1


def test_a_build_that_cannot_launch_is_a_failure(board):
    board.program("ros2", "exit 1")
    assert '"build" failed' in board.set_up("--service", status=1).stderr
    assert not board.calls("sudo systemctl")


@pytest.mark.parametrize(
    ("options", "environment", "cure"),
    [
        (["--servce"], {}, "--help"),
        (["--only"], {}, "--help"),
        (["--only", "build"], {}, "--only dependencies"),
        ([], {"ROS_PREFIX": "/no/ros"}, "ros-jazzy-ros-base"),
        ([], {"VIRTUAL_ENV": "/my/venv"}, "deactivate /my/venv"),
        ([], {"CONDA_PREFIX": "/my/conda"}, "deactivate /my/conda"),
    ],
)
def test_a_mistake_is_refused_before_anything_changes(board, options, environment, cure):
    assert cure in board.refusal(*options, **environment)


def test_it_does_not_rebuild_under_a_running_service(board):
    board.program("systemctl", "")
    assert "systemctl stop maps" in board.refusal()


def test_it_does_not_mix_with_a_merged_install(board):
    board.write("my clone/install/.colcon_install_layout", "merged\n")
    assert "delete it" in board.refusal()


def test_the_service_needs_a_clone_that_its_user_can_read(board):
    board.folder.chmod(0o750)  # as Ubuntu makes a home folder
    assert "/opt/maps" in board.refusal("--service")
    board.set_up()
