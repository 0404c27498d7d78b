import csv
import itertools

import psutil
import pytest

from maps_core.errors import UserError
from maps_core.share import shipped
from maps_lab.swarm.batch import run
from maps_lab.swarm.journal import JOURNAL
from maps_lab.swarm.sweep import run_sweep
from maps_lab.swarm.sweep_file import load_sweep
from maps_lab.workers import Workers
from maps_swarm.episode import Experiment
from maps_swarm.trial import Trial

SWEEP = """
title: <b>Two</b> ways
episodes: 2
common: {suite: paper, width: 30, height: 30, agents: 12, liars: [0, 0.25], limit: 30}
grids:
  - {strategy: wise, options: {weight: [0.1, 0.4]}}
  - {strategy: transect}
"""


@pytest.fixture
def sweep(tmp_path):
    def play(name, workers=None, text=SWEEP):
        (tmp_path / "sweep.yaml").write_text(text)
        result = run_sweep(tmp_path / "sweep.yaml", tmp_path / name, workers or Workers(1), None, None)
        return result, (tmp_path / name / "episodes.csv").read_text()

    return play


def test_a_sweep_writes_a_row_for_each_episode_and_a_report(sweep, tmp_path):
    _, table = sweep("out")
    rows = list(csv.DictReader(table.splitlines()))
    assert len(rows) == 6 * 18 * 2
    assert {(row["strategy"], row["options"]) for row in rows} == {
        ("wise", "weight=0.1"),
        ("wise", "weight=0.4"),
        ("transect", ""),
    }
    summary = next(csv.DictReader((tmp_path / "out/summary.csv").read_text().splitlines()))
    assert float(summary["minutes"]) == pytest.approx(sum(float(row["minutes"]) for row in rows[:36]) / 36)
    report = (tmp_path / "out/report.html").read_text()
    assert "right commitments (%) against share of liars" in report
    assert "time to commit (min) against share of liars" in report
    assert "<b>Two" not in report


def test_an_interrupted_sweep_carries_on_to_the_same_results(sweep, tmp_path):
    class Interrupted(Workers):
        def map(self, *arguments, **options):
            yield from itertools.islice(super().map(*arguments, **options), 10)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="to carry on"):
        sweep("out", Interrupted(1))
    with (tmp_path / "out" / JOURNAL).open("a") as journal:
        journal.write('[10, [["scattered')  # as a kill leaves it
    result, table = sweep("out")
    assert result["played"] == result["episodes"] - 20
    assert table == sweep("whole")[1]
    assert sweep("out")[0]["played"] == 0


def test_only_the_trials_and_episodes_that_were_added_are_played(sweep):
    sweep("out")
    longer = SWEEP.replace("grids:", "grids:\n  - {strategy: wise, liars: 0.5}")
    assert sweep("out", text=longer)[0]["played"] == 18 * 2
    longer = longer.replace("episodes: 2", "episodes: 3")
    result, table = sweep("out", text=longer)
    assert (result["played"], table) == (7 * 18, sweep("whole", text=longer)[1])


def test_figures_show_any_setting_and_the_course_of_opinions(sweep, tmp_path):
    text = SWEEP.replace("liars: [0, 0.25]", "world: [exact, rough]") + "against: [options.weight, world]"
    result, _ = sweep("out", text=text)
    assert {path.stem for path in (tmp_path / "out/figures").glob("*.pdf")} == {
        *(f"{measure}-{axis}" for measure in ("accuracy", "minutes") for axis in ("options.weight", "world")),
        *("accuracy-minutes", "commitments-over-time", "opinions-over-time"),
    }
    rows = list(csv.DictReader((tmp_path / "out/over_time.csv").read_text().splitlines()))
    course = [row for row in rows if (row["options"], row["world"]) == ("weight=0.1", "exact")]
    committed = [float(row["right_commitments"]) for row in course]
    assert committed == sorted(committed)
    assert (committed[0], committed[-1]) == (0, pytest.approx(result["results"][0]["accuracy"]))
    assert all(float(row["right_opinions"]) >= float(row["right_commitments"]) for row in rows)
    with pytest.raises(
        UserError, match="against: 'wold' is not a setting of any trial; did you mean 'world'"
    ):
        sweep("other", text=SWEEP + "against: wold")


def test_another_sweeps_folder_is_left_alone(sweep, tmp_path):
    _, table = sweep("out")
    with pytest.raises(UserError, match="other settings"):
        sweep("out", text=SWEEP.replace("0.25", "0.5"))
    assert (tmp_path / "out/episodes.csv").read_text() == table


def test_a_bad_trial_is_refused_before_anything_is_played(sweep, tmp_path):
    with pytest.raises(UserError, match=r"sweep\.yaml: agents: 1000 do not fit"):
        sweep("out", text=SWEEP + "  - {agents: 1000}")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "text",
    [
        SWEEP.replace("episodes: 2", "episodes: 50000"),
        f"grids: [{{agents: {list(range(1, 5001))}, ratios: {[0.6 + n / 1e4 for n in range(1001)]}}}]",
    ],
    ids=["episodes", "ratios"],
)
def test_a_sweep_past_its_limit_is_refused_before_any_trial_is_prepared(sweep, monkeypatch, text):
    monkeypatch.delattr("maps_lab.swarm.sweep.Experiment")
    with pytest.raises(UserError, match="past the limit of 5000000"):
        sweep("out", text=text)


def test_a_run_past_the_limit_is_refused():
    experiment = Experiment(Trial("wise", suite="shapes"))
    assert experiment.trial.scenario_count == len(experiment.scenarios)
    with pytest.raises(UserError, match="past the limit of 5000000"):
        run(experiment, 100_000, 0, Workers(1))


@pytest.mark.parametrize("weight", ["0,4", "[0,1, 0,4]"])
def test_a_decimal_comma_in_a_strategys_option_is_refused(sweep, weight):
    with pytest.raises(UserError, match="decimal point"):
        sweep("out", text=SWEEP.replace("[0.1, 0.4]", weight))


def test_a_dask_cluster_gives_identical_results(sweep):
    distributed = pytest.importorskip("distributed")
    private = {"host": "127.0.0.1", "dashboard_address": None}
    private["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, scheduler_port=0, **private) as cluster:
        ours = [psutil.Process(), *psutil.Process().children(recursive=True)]
        assert {link.laddr.ip for process in ours for link in process.net_connections("tcp")} == {"127.0.0.1"}
        assert sweep("dask", Workers(cluster=cluster.scheduler_address))[1] == sweep("here")[1]


def test_the_number_of_cores_changes_nothing():
    experiment = Experiment(Trial("wise", suite="paper", width=30, height=30, agents=12, limit=30))
    assert run(experiment, 3, 5, Workers(1)) == run(experiment, 3, 5, Workers(3))
    assert run(experiment, 3, 5, Workers(1)) != run(experiment, 3, 6, Workers(1))


@pytest.mark.parametrize("path", sorted(shipped("sim/swarm").glob("*.yaml")), ids=lambda path: path.stem)
def test_the_shipped_sweeps_hold_only_possible_trials(path):
    for trial in {(t.strategy, str(t.options)): t for t in load_sweep(path)[1]}.values():
        assert Experiment(trial).scenarios
