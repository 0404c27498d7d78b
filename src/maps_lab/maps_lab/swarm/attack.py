"""Searches a liar's settings for those that hurt a strategy most.

The liar's module lists the values to try in `SEARCH`. The search takes the worst of some random combinations,
and then varies one setting at a time. If the first setting is a choice of tactic, such as where to wait, that
is done for each tactic. The worst of many noisy results is too low, so the settings that it finds are scored
again on other episodes, beside the same trial with no messages.
"""

from dataclasses import dataclass, replace
from typing import Any

from maps_core.errors import UserError
from maps_core.noise import keyed_rng
from maps_lab.swarm.batch import run
from maps_lab.workers import Workers
from maps_swarm.episode import Experiment
from maps_swarm.measures import Summary, summarise
from maps_swarm.trial import Trial

RESCORING = 3  # times as many episodes as each try has
_MINUTE = 1e-4  # the loss of accuracy that is as bad as a minute's delay, which decides between near ties

Options = dict[str, str]


@dataclass(frozen=True)
class WorstCase:
    """The most harmful settings that a search found, and their results on fresh episodes."""

    options: Options
    attacked: Summary
    silent: Summary  # with the same liars, but no messages
    tried: int  # combinations of settings

    def data(self) -> dict[str, Any]:
        """As `maps swarm attack --json` prints it."""
        found = {"source": "simulated", "liar_options": self.options, "tried": self.tried}
        return found | self.attacked.data() | {"silent": self.silent.data()}

    def text(self) -> str:
        """For the terminal."""
        pairs = ",".join(f"{name}={value}" for name, value in self.options.items())
        accuracy, minutes = (self.silent.measures[name].mean for name in ("accuracy", "minutes"))
        return (
            f"The worst of {self.tried} combinations: --liar-set {pairs}\nOn other "
            f"episodes:\n{self.attacked.text()}\n"
            f"With no messages: {100 * accuracy:.2f} % in {minutes:.2f} minutes."
        )


def search(trial: Trial, tries: int, episodes: int, seed: int, workers: Workers) -> WorstCase:
    """Find the worst settings of the trial's liar. Those in the trial's `liar_options` stay as they are."""
    liar = Experiment(trial).liar
    listed = getattr(liar and liar.module, "SEARCH", {})
    if not isinstance(listed, dict) or not all(isinstance(v, list | tuple | range) for v in listed.values()):
        raise UserError(f"{trial.liar_kind}: SEARCH: list each setting's values, as in {{'hold': [1, 2]}}")
    grid = {name: [str(value) for value in values] for name, values in listed.items()}
    grid = {name: values for name, values in grid.items() if values and name not in trial.liar_options}
    if not liar or not grid:
        cure = "use sybil, ambush, or a file that lists values in SEARCH"
        raise UserError(f"liar_kind: {trial.liar_kind} has no settings to search; {cure}")
    if not trial.liar_count:
        raise UserError(f"liars: {trial.liars:g} of {trial.agents} agents is none; raise it")
    scores: dict[tuple[str, ...], float] = {}

    def play(options: Options, count: int, seed: int, **changes: Any) -> Summary:
        changed = replace(trial, liar_options={**trial.liar_options, **options}, **changes)
        return summarise(run(Experiment(changed), count, seed, workers))

    def score(options: Options) -> float:
        if (key := tuple(options.values())) not in scores:
            measures = play(options, episodes, seed).measures
            scores[key] = measures["accuracy"].mean - _MINUTE * measures["minutes"].mean
        return scores[key]

    random = keyed_rng("attack", seed)

    def descend(grid: dict[str, list[str]]) -> Options:
        starts = [{name: values[0] for name, values in grid.items()}]
        starts += [{name: str(random.choice(values)) for name, values in grid.items()} for _ in range(tries)]
        worst = min(starts, key=score)
        for name, values in grid.items():
            worst = min([worst, *(worst | {name: value} for value in values)], key=score)
        return worst

    first = next(iter(grid))
    is_tactic = isinstance(listed[first][0], str)
    grids = [grid | {first: [tactic]} for tactic in grid[first]] if is_tactic else [grid]
    worst = min(map(descend, grids), key=score)
    fresh = int(random.integers(2**32))
    attacked, silent = (
        play(worst, RESCORING * episodes, fresh, messages=on) for on in (trial.messages, False)
    )
    return WorstCase({**trial.liar_options, **worst}, attacked, silent, len(scores))
