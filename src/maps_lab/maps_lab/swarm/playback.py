"""One episode as frames of the agents' places and statuses, for a player that draws them itself."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maps_core.errors import UserError, suggest
from maps_lab.swarm.watching import MAX_FRAMES
from maps_swarm.episode import Episode, Experiment, Outcome
from maps_swarm.records import WHITE
from maps_swarm.strategy import Description, describe, names
from maps_swarm.trial import LIAR_KINDS, Trial, parse
from maps_swarm.view import Status, statuses


@dataclass(frozen=True)
class Choices:
    """What an episode can be made of. All are built in, so none runs a user's code."""

    strategies: list[Description]
    liar_kinds: list[str]
    scenarios: list[str]
    default_strategy: str


@dataclass(frozen=True)
class Frame:
    tick: int
    agents: NDArray[np.int64]  # (3, agents): their columns, rows and statuses


@dataclass(frozen=True)
class Playback:
    white: NDArray[np.bool_]  # the floor, by row and column
    white_wins: bool
    statuses: dict[str, int]  # the code of each status, by its name
    frames: list[Frame]
    outcome: Outcome


def choices() -> Choices:
    trial = Trial()
    strategies = [describe(name) for name in names()]
    return Choices(strategies, list(LIAR_KINDS), Experiment(trial).scenarios, trial.strategy)


def play(strategy: str, liars: float, liar_kind: str, scenario: str, seed: int) -> Playback:
    """Play the episode that `maps swarm watch` shows for these options, in about `MAX_FRAMES` frames."""
    offered = choices()
    given = {
        "strategy": (strategy, names()),
        "liar kind": (liar_kind, offered.liar_kinds),
        "scenario": (scenario, offered.scenarios),
    }
    for what, (name, known) in given.items():
        if name not in known:  # the commands would take it for a file of code
            raise UserError(f"{what}: '{name}' is not built in; {suggest(name, known)}")
    trial = parse(Trial, {"strategy": strategy, "liars": liars, "liar_kind": liar_kind})
    episode = Experiment(trial).episode(scenario, seed, 0)
    frames, ticks = [_frame(episode)], 1
    while not episode.over:
        if len(frames) > MAX_FRAMES:
            frames, ticks = frames[::2], 2 * ticks
        episode.advance(ticks)
        frames.append(_frame(episode))
    codes = {status.name.lower(): status.value for status in Status}
    return Playback(episode.floor == WHITE, bool(episode.truth == WHITE), codes, frames, episode.outcome())


def _frame(episode: Episode) -> Frame:
    return Frame(episode.tick, np.array([*episode.places(), statuses(episode)], np.int64))
