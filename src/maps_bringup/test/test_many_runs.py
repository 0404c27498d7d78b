"""Work over many runs gives the same results on several cores, and on a cluster that loses a worker."""

import shutil
import subprocess
import sys

import pytest

from maps_bringup.cli import main
from maps_core.errors import UserError
from maps_core.io.files import subfolder_afresh
from maps_core.share import shipped


@pytest.fixture
def dask(network):
    """Starts a part of a Dask cluster on a host, in a working folder that the client does not share."""
    pytest.importorskip("distributed")
    started = []

    def start(host, *words):
        command = [sys.executable, "-m", "distributed.cli.dask_" + words[0], *words[1:], "--no-dashboard"]
        command += ["--host", network.addresses[host]]
        started.append(subprocess.Popen([*network.on(host), *command], cwd="/", stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def two_runs(small, folder):
    return [shutil.copytree(small[1], folder / name) for name in ("north", "south")]


def test_a_cluster_that_loses_a_worker_gives_the_results_of_one_core(
    maps, network, dask, small, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, shipped("examples/own-data/make_lanes.py"), "lanes", "3"], check=True)
    address = f"tcp://{network.addresses['base']}:8786"
    dask("base", "scheduler")
    worker = "worker", address, "--nthreads=2", "--no-nanny", f"--local-directory={tmp_path / 'dask'}"
    doomed = dask("cameras", *worker)
    listening = [*network.on("base"), "ss", "--listening", "--tcp", "--numeric"]
    maps.until(lambda: b":8786" in subprocess.check_output(listening))

    def on_cluster(*words):
        return maps.start(*words, "--cluster", address, prefix=network.on("base"))

    importing = on_cluster("import", "lanes", "--each", "--out", "far")
    maps.until(lambda: list(tmp_path.glob("far/*/run.json")))
    doomed.kill()
    dask("radar", *worker)
    far, near = importing.end(), maps("import", "lanes", "--each", "--jobs", 1, "--out", "near")
    assert [run["first_look"] for run in far["runs"]] == [run["first_look"] for run in near["runs"]]
    assert len(list(tmp_path.glob("far/*/report.html"))) == 3

    runs = [run.name for run in two_runs(small, tmp_path)]
    on_cluster("replay", *runs, "--model", "north/model.json", "--out", "again").end()
    assert [maps.cells(f"again/{name}") for name in runs] == [maps.cells(small[1])] * 2

    scoring = "evaluate", "north", "--model", "north/model.json"
    assert on_cluster(*scoring).end() == maps(*scoring, "--jobs", 1)


def test_several_runs_are_replayed_on_several_cores_into_a_folder_each(maps, small, tmp_path):
    result = maps("replay", *two_runs(small, tmp_path), "--jobs", 2, "--out", tmp_path / "out")
    folders = [tmp_path / "out/north", tmp_path / "out/south"]
    assert [run["map"] for run in result["runs"]] == [str(folder / "map.csv") for folder in folders]
    assert list(map(maps.cells, folders)) == [maps.cells(small[1])] * 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("north south --truth north/truth.csv", "exactly one run"),
        ("north south --without radar", "radar"),
        ("north south nowhere", "no such run"),
        ("north south north/bag", "2 inputs are named 'north'"),
        ("north --cluster tcp://127.0.0.1:1", "add --each"),
    ],
)
def test_a_bad_replay_is_refused_before_any_run_is_made(small, tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    two_runs(small, tmp_path)
    assert main(["replay", *words.split(), "--out", "out"]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_repeated_job_removes_only_its_own_folder(tmp_path):
    for name in ("own", "other"):
        (tmp_path / "out" / name).mkdir(parents=True)
    for name in ("", ".", "..", "other/.."):
        with pytest.raises(UserError, match="cannot name a run"):
            subfolder_afresh(tmp_path / "out", name)
    assert subfolder_afresh(tmp_path / "out", "own") == tmp_path / "out/own"
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["other"]
    with pytest.raises(UserError, match="all workers share"):
        subfolder_afresh(tmp_path / "unshared", "own")
