"""Fits an urn to a strategy at one swarm size, and checks its predictions against episodes at others."""

from dataclasses import dataclass, replace

import numpy as np

from maps_core.errors import UserError
from maps_lab.swarm.batch import jobs_for, play_trials
from maps_lab.swarm.held_out import held_out
from maps_lab.swarm.prediction.observing import observe_changes
from maps_lab.swarm.prediction.urn import Changes, Forecast, Urn, fit
from maps_lab.workers import Workers
from maps_swarm.episode import Experiment
from maps_swarm.trial import Trial

MAX_AGENTS = 300  # the chain is solved with a dense matrix, once for each number of liars
_MIN_CHANGES = 20


@dataclass(frozen=True)
class PredictionConfig:
    """The swarms that the urn is fitted to and checked on. Episodes are counted for each scenario."""

    fit_agents: int = 30
    fit_liars: float = 0.1  # the urn is fitted to this share, and to no liars
    fit_episodes: int = 80
    sizes: tuple[int, ...] = (15, 40)  # checked besides the trial's own
    episodes: int = 200  # and three times as many for the trial's own swarm
    seed: int = 0


@dataclass(frozen=True)
class Check:
    """The prediction and the measurement for one swarm."""

    agents: int
    liars: int
    predicted: Forecast
    measured: Forecast
    episodes: int


@dataclass(frozen=True)
class Prediction:
    """The fitted urn, and how it did."""

    trial: Trial
    config: PredictionConfig
    urn: Urn
    observed: list[Changes]
    fitted_right: float  # the share of the fitted episodes that ended right: the simplest prediction
    checks: list[Check]  # the first is of `trial` itself
    tipping_shares: dict[int, float | None]  # by swarm size


def predict(experiment: Experiment, config: PredictionConfig, workers: Workers) -> Prediction:
    """Fit the urn, and check it at each size with no liars, the trial's share and the fitted share."""
    trial = experiment.trial
    if experiment.strategy.commits:
        raise UserError(
            f"{trial.strategy}: its agents commit, and an urn models only opinions that can change; "
            "use voter, majority, direct-comparison, or a file with COMMITS = False"
        )
    if trial.colours > 2 or trial.change:
        raise UserError("an urn models two colours on a fixed floor; remove --colours and --change")
    if trial.scenario_count > 2:
        raise UserError("an urn models one kind of floor; give one of --layouts and one of --ratios")
    sizes = list(dict.fromkeys([trial.agents, *config.sizes]))
    shares = (trial.liars, 0.0, config.fit_liars)
    swarms = [replace(trial, agents=agents, liars=share) for agents in sizes for share in shares]
    fitted = [replace(trial, agents=config.fit_agents, liars=share) for share in (0.0, config.fit_liars)]
    for swarm in (*swarms, *fitted):
        if swarm.agents > MAX_AGENTS or swarm.agents - swarm.liar_count < 2:
            raise UserError(
                f"a swarm of {swarm.agents} with {swarm.liar_count} liars cannot be modelled; "
                f"give at most {MAX_AGENTS} agents, of which at least 2 are honest"
            )
    if not fitted[1].liar_count:
        raise UserError(f"--fit-liars: {config.fit_liars:g} of {config.fit_agents} is no liar; raise it")
    swarms = list({(swarm.agents, swarm.liar_count): swarm for swarm in swarms}.values())
    counts = [3 * config.episodes, *[config.episodes] * (len(swarms) - 1)]
    jobs = [jobs_for(Experiment(s), n, held_out(config.seed)) for s, n in zip(swarms, counts, strict=True)]

    observed, right = zip(
        *(observe_changes(t, config.fit_episodes, config.seed) for t in fitted), strict=True
    )
    if (changes := sum(each.counts.sum() for each in observed)) < _MIN_CHANGES:
        raise UserError(
            f"{trial.strategy}: opinions changed only {changes:.0f} times, too few to fit an urn; "
            "raise --fit-episodes or --limit, and leave messages on"
        )
    urn, checks = fit(observed), []
    for swarm, outcomes in zip(swarms, play_trials(jobs, workers, {}), strict=True):
        predicted = urn.forecast(swarm.agents - swarm.liar_count, swarm.liar_count, trial.limit)
        measured = Forecast(*np.mean([(o.accuracy > 0.5, o.minutes) for o in outcomes], axis=0).tolist())
        checks.append(Check(swarm.agents, swarm.liar_count, predicted, measured, len(outcomes)))
    tipping = {agents: urn.tipping_share(agents, trial.limit) for agents in sorted(sizes)}
    return Prediction(trial, config, urn, list(observed), float(np.mean(right)), checks, tipping)
