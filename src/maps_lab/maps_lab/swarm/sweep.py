"""Runs a parameter sweep into a folder, or resumes one that was interrupted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, cast

from maps_core.errors import UserError
from maps_lab.swarm.batch import digest, jobs_for, play_trials, read_entry
from maps_lab.swarm.journal import journal
from maps_lab.swarm.report import write_results
from maps_lab.swarm.sweep_charts import check_axes
from maps_lab.swarm.sweep_file import Sweep, load_sweep
from maps_lab.workers import Workers
from maps_swarm.compiling import short_digest, source_digest
from maps_swarm.episode import Experiment, Outcome
from maps_swarm.trial import MAX_TOTAL_EPISODES, Trial


class SweepSummary(TypedDict):
    """What `maps swarm sweep --json` prints."""

    report: str  # the path of report.html
    table: str  # the path of episodes.csv
    summary: str  # the path of summary.csv
    over_time: str  # the path of over_time.csv
    trials: int
    results: list[dict[str, Any]]  # for each trial: its label as `trial`, its `accuracy` and its `minutes`
    episodes: int  # in the whole sweep
    played: int  # by this call; the others were already in the journal


def run_sweep(
    path: Path, out: Path, workers: Workers, episodes: int | None, seed: int | None
) -> SweepSummary:
    """Play the sweep file at `path`, and write its tables and report to `out`.

    `episodes` and `seed` override the file's. Every trial is checked before any is played. Episodes that
    the folder already holds are not played again, so trials and episodes can be added to a finished sweep.
    """
    sweep, trials = load_sweep(path)
    sweep = replace(sweep, episodes=episodes or sweep.episodes, seed=sweep.seed if seed is None else seed)
    if (total := sum(trial.scenario_count for trial in trials) * sweep.episodes) > MAX_TOTAL_EPISODES:
        raise UserError(f"{path}: episodes: past the limit of {MAX_TOTAL_EPISODES} in all; split the sweep")
    try:
        check_axes(sweep.against, trials)
        keys = [_key(Experiment(trial), sweep.seed) for trial in trials]
    except UserError as error:
        raise UserError(f"{path}: {error}") from None

    with journal(out, "sweep", source_digest(), _read_entry) as (append, entries):
        known: dict[str, dict[tuple[str, int], Outcome]] = {key: {} for key in keys}
        for (key, *_), outcomes in entries.items():
            if key not in known or any(outcome.episode >= sweep.episodes for outcome in outcomes):
                raise UserError(f"{out}: was begun with other settings, files or code; name a new folder")
            known[key] |= {(outcome.scenario, outcome.episode): outcome for outcome in outcomes}
        played = total - sum(len(known[key]) for key in keys)
        results = _play_missing(trials, keys, known, sweep, workers, append)
        written = write_results(out.resolve(), sweep, trials, results)
    return cast(SweepSummary, {**written, "episodes": total, "played": played})


def _key(experiment: Experiment, seed: int) -> str:
    """Names a trial in the journal, by everything that decides its episodes."""
    return short_digest(repr((experiment.trial, digest(experiment), seed)).encode())


def _read_entry(key: str, rows: list[list[Any]]) -> tuple[tuple[str, str, int], list[Outcome]]:
    first, *_ = outcomes = read_entry(0, rows)[1]
    return (key, first.scenario, first.episode), outcomes


def _play_missing(
    trials: Sequence[Trial],
    keys: Sequence[str],
    known: dict[str, dict[tuple[str, int], Outcome]],
    sweep: Sweep,
    workers: Workers,
    append: Callable[[object], None],
) -> list[list[Outcome]]:
    """Play and log the episodes that are not `known`. Returns all of each trial's outcomes, in order."""
    jobs, scenarios = [], []
    for trial, key in zip(trials, keys, strict=True):
        # Made again, since thousands with their pictures would fill the memory.
        experiment = Experiment(trial)
        jobs.append(jobs_for(experiment, sweep.episodes, sweep.seed, known[key]))
        scenarios.append(experiment.scenarios)
    owners = [key for key, some in zip(keys, jobs, strict=True) for _ in some]

    def log(entry: Any) -> None:
        index, rows = entry
        append([owners[index], rows])

    for key, outcomes in zip(keys, play_trials(jobs, workers, {}, log), strict=True):
        known[key] |= {(outcome.scenario, outcome.episode): outcome for outcome in outcomes}
    return [
        [known[key][scenario, number] for scenario in names for number in range(sweep.episodes)]
        for key, names in zip(keys, scenarios, strict=True)
    ]
