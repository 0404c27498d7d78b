"""Plays episodes, and counts how their honest agents' opinions change."""

import numpy as np

from maps_lab.swarm.prediction.urn import Changes
from maps_swarm.episode import Experiment
from maps_swarm.records import HONEST
from maps_swarm.trial import Trial

_INTERVAL = 10  # ticks between observations; an agent that changes twice in one seems not to have changed


def observe_changes(trial: Trial, episodes: int, seed: int) -> tuple[Changes, float]:
    """The changes in `episodes` of each scenario, and the share of those episodes that ended right."""
    experiment, states = Experiment(trial), trial.agents - trial.liar_count + 1
    counts, minutes, ended_right = np.zeros((2, states)), np.zeros(states), []
    for scenario in experiment.scenarios:
        for number in range(episodes):
            episode = experiment.episode(scenario, seed, number)
            opinions, ticks, snapshots = episode.world.acts["opinion"], [], []
            while not episode.over:
                episode.advance(_INTERVAL)
                ticks.append(episode.tick)
                snapshots.append(opinions.copy())
            right = np.array(snapshots)[:, episode.roles["liar"] == HONEST] == episode.truth
            before, after = right[:-1], right[1:]
            state = before.sum(axis=1)
            minutes += np.bincount(state, np.diff(ticks) / 60, states)
            for row, changed in enumerate((after & ~before, before & ~after)):
                counts[row] += np.bincount(state, changed.sum(axis=1), states)
            ended_right.append(episode.outcome().accuracy > 0.5)
    return Changes(trial.liar_count, counts, minutes), float(np.mean(ended_right))
