"""Plays a trial's episodes in parallel. Each has its own seed, so the number of workers changes no result."""

import functools
import json
import threading
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

from maps_core.errors import UserError
from maps_core.io import settings
from maps_core.io.files import read_bytes
from maps_lab.progress import progress
from maps_lab.workers import Workers
from maps_swarm.compiling import short_digest, source_digest
from maps_swarm.episode import Experiment, Outcome
from maps_swarm.trial import MAX_TOTAL_EPISODES, Trial, parse

_AGENTS_PER_JOB = 3000  # summed over its episodes; under a second, so an interruption loses little
_preparing = threading.Lock()

Done = dict[int, list[Outcome]]  # the outcomes of finished jobs, by job index


@dataclass(frozen=True)
class Job:
    """Some episodes of one trial, in a form that can be sent to a worker."""

    trial: str  # as JSON
    digest: str  # of the code and files, which a worker checks against its own
    seed: int
    episodes: tuple[tuple[str, int], ...]  # scenario and number


def digest(experiment: Experiment) -> str:
    """A hash of the swarm's code and the user's files, which decide a trial's results with its settings."""
    trial = experiment.trial
    paths = filter(None, (trial.floor, trial.obstacles))
    content = b"".join(read_bytes(path.expanduser(), 200_000_000) for path in paths)
    content += b"".join(program.content() for program in (experiment.strategy, experiment.liar) if program)
    return short_digest(source_digest().encode() + content)


def jobs_for(
    experiment: Experiment, episodes: int, seed: int, skip: Container[tuple[str, int]] = ()
) -> list[Job]:
    """Divide `episodes` of each scenario into jobs, leaving out the scenarios and numbers in `skip`."""
    trial = experiment.trial
    if trial.scenario_count * episodes > MAX_TOTAL_EPISODES:
        raise UserError(f"episodes: past the limit of {MAX_TOTAL_EPISODES} in all; ask for fewer")
    text, code = json.dumps(settings.plain(trial)), digest(experiment)
    everything = [(scenario, number) for scenario in experiment.scenarios for number in range(episodes)]
    everything = [episode for episode in everything if episode not in skip]
    size = max(1, min(_AGENTS_PER_JOB // trial.agents, len(everything) // 16))
    return [Job(text, code, seed, tuple(everything[i : i + size])) for i in range(0, len(everything), size)]


@functools.lru_cache(maxsize=8)
def _prepared(text: str, expected: str) -> Experiment:
    experiment = Experiment(parse(Trial, json.loads(text)))
    if digest(experiment) != expected:
        raise UserError("a worker has a different MAPS, strategy file, policy or floor; make them all match")
    return experiment


def play(job: Job) -> list[Outcome]:
    """Play one job, on a worker."""
    with _preparing:
        experiment = _prepared(job.trial, job.digest)
    return [experiment.episode(scenario, job.seed, number).play() for scenario, number in job.episodes]


def run(experiment: Experiment, episodes: int, seed: int, workers: Workers) -> list[Outcome]:
    """Play `episodes` of each scenario, and return their outcomes in order."""
    return play_trials([jobs_for(experiment, episodes, seed)], workers, {})[0]


def play_trials(
    trials: Sequence[Sequence[Job]], workers: Workers, done: Done, log: Callable[[object], None] | None = None
) -> list[list[Outcome]]:
    """Play each trial's jobs, and return each trial's outcomes in order.

    Jobs that are already in `done` are skipped, and the others are added to it. `log` is given a JSON entry
    for each job as it finishes, which `read_entry` reads back.
    """
    jobs = [job for trial in trials for job in trial]
    waiting = [index for index in range(len(jobs)) if index not in done]
    with progress("Episodes", len(waiting)) as advance:
        for place, outcomes in workers.map(play, [jobs[index] for index in waiting], threads=True):
            done[waiting[place]] = outcomes
            if log:
                log([waiting[place], [list(vars(outcome).values()) for outcome in outcomes]])
            advance()
    in_order = (done[index] for index in range(len(jobs)))
    return [[outcome for _ in trial for outcome in next(in_order)] for trial in trials]


def read_entry(index: int, rows: list[list[Any]]) -> tuple[int, list[Outcome]]:
    """A job's index and outcomes, from the entry that `play_trials` logged."""
    return index, [Outcome(*row) for row in rows]
