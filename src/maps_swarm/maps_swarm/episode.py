"""One episode of a swarm experiment: playing it, and measuring how the swarm did."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maps_core.errors import UserError
from maps_core.noise import keyed_rng
from maps_swarm.agents import Controllers, decide
from maps_swarm.compiling import compiled
from maps_swarm.floors import Floor, Scenario, colour_counts, palette, read_floor, read_light_pixels
from maps_swarm.initial_state import add_faults, new_roles, new_world
from maps_swarm.kit import index_of
from maps_swarm.obstacles import add_obstacles
from maps_swarm.records import HONEST
from maps_swarm.strategy import Arena, Strategy, liar_program
from maps_swarm.trial import Trial
from maps_swarm.world import distinct_cells, observe, resolve
from maps_swarm.world_state import TRAIL_TICKS, World

_STEPS_PER_CALL = 2_000_000  # agent-steps in one compiled call; Ctrl-C takes effect only between calls


@dataclass(frozen=True)
class Outcome:
    """The results of one episode, over its honest agents. A measure that does not apply is NaN.

    PM numbers and equations are those of the performance measures of Wise, Hussein and El-Fiqi.
    """

    scenario: str
    episode: int
    accuracy: float  # PM 3.1: the share that committed correctly; never committing counts as wrong
    minutes: float  # PM 3.2: the mean time to commit; never committing counts as the time limit
    minutes_p95: float  # the time by which 95 % had committed
    all_right: float  # 1 if every honest agent was right, else 0
    cells_per_minute: float  # PM 1.1: distinct cells visited per minute
    cells: float  # PM 1.2: distinct cells visited in the first five minutes
    right_broadcast: float  # PM 2.1: the share of ticks with a right opinion that were spent broadcasting
    wrong_broadcast: float  # PM 2.2: the same, with a wrong opinion
    broadcast_accuracy: float  # PM 2.3, equation 11: broadcasting when right, and silent when wrong
    quorum_distance: float  # PM 4.1: the distance of the quorum variable from the truth
    weight_distance: float  # PM 4.2, equation 2: the distance of the opinion weights from the ideal ones
    agent_steps: int
    cpu_seconds: float = field(compare=False)  # of stepping only, without the set-up
    share_error: float = math.nan  # the mean absolute error of the agents' estimates of their colour's share
    malformed: int = 0  # messages that were dropped because their value was not from -1 to 1
    # The numbers of honest agents whose opinion, and whose commitment, was right at each of `trace_ticks`.
    # The last entry is from the end of the episode, and holds for all later times.
    right_opinions: list[int] = field(default_factory=list, compare=False)
    right_commitments: list[int] = field(default_factory=list, compare=False)


class Experiment:
    """A trial that is ready to play, with its scenarios listed and its strategy compiled.

    Impossible settings are refused here.
    """

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.picture = read_floor(trial.floor, trial.colours) if trial.floor else None
        self.obstacles = ~read_light_pixels(trial.obstacles) if trial.obstacles else None
        height, width = (trial.height, trial.width) if self.picture is None else self.picture.shape
        if self.obstacles is not None and self.obstacles.shape != (height, width):
            rows, columns = self.obstacles.shape
            raise UserError(
                f"{trial.obstacles}: {columns} x {rows} pixels, but the floor is {width} x {height} cells; "
                "make them the same size"
            )
        if trial.agents > width * height:
            raise UserError(f"agents: {trial.agents} do not fit on {width} x {height} cells; use fewer")
        ticks, together = max(trial.ticks - trial.latest_start, 1), trial.start == "column"
        self.arena = Arena(
            width, height, trial.agents, trial.range, together, ticks, trial.colours, trial.message_bits
        )
        self.strategy = Strategy(trial.strategy, trial.options, self.arena)
        self.liar = liar_program(trial.liar_kind, trial.liar_options, self.strategy)
        cases = [
            Scenario(layout, ratio, colour, trial.colours)
            for layout in trial.layout_names
            for ratio in trial.ratios
            for colour in palette(trial.colours)
        ]
        self._generated = {scenario.name: scenario for scenario in cases}
        self.scenarios = [trial.floor.stem] if trial.floor else list(self._generated)

    def episode(self, scenario: str, seed: int, number: int) -> "Episode":
        """Set up an episode. For one seed, every strategy gets the same floors and starting places."""
        if self.picture is not None:
            return Episode(self, scenario, number, self.picture, keyed_rng("swarm", seed, number))
        random = keyed_rng("swarm", seed, scenario, number)
        floor = self._generated[scenario].draw(self.arena.width, self.arena.height, random)
        return Episode(self, scenario, number, floor, random)


@compiled
def _play(world: World, controllers: Controllers, ticks: int) -> None:
    for _ in range(ticks):
        if world.shared[0].over:
            break
        observe(world)
        decide(controllers, world.seen, world.acts)
        resolve(world)


class Episode:
    """One swarm on one floor, from the start until all honest agents have committed or the time is up."""

    def __init__(
        self, experiment: Experiment, scenario: str, number: int, floor: Floor, random: Generator
    ) -> None:
        trial = experiment.trial
        self.scenario, self.number = scenario, number
        self.strategy, self.liar = experiment.strategy, experiment.liar
        self.cpu_seconds = 0.0
        floor = add_obstacles(floor, experiment.obstacles, trial.roughness.boxes, random)
        self._shape = floor.shape
        self.world = new_world(trial, floor, self.strategy.commits, random)
        self.roles = new_roles(trial, self.world, self.liar.follows if self.liar else None, random)
        self.minds = self.strategy.new_controllers(self.roles, self.liar)
        add_faults(trial, self.world, random)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """After unpickling, point the controllers at this process's compiled code."""
        vars(self).update(state)
        self.minds = self.minds._replace(**self.strategy.addresses(self.liar))

    @property
    def floor(self) -> Floor:
        """The floor as it is now. A cell under an obstacle is 0."""
        grid = self.world.colours.reshape(-1, int(self.world.shared["stride"][0]))
        border = (grid.shape[1] - self._shape[1]) // 2
        return grid[border:-border, border:-border]

    @property
    def truth(self) -> int:
        """The most common colour of the free cells, as the floor is now."""
        return int(self.world.shared["truth"][0])

    @property
    def tick(self) -> int:
        return int(self.world.shared["tick"][0])

    @property
    def over(self) -> bool:
        return bool(self.world.shared["over"][0])

    def places(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The agents' columns and rows."""
        stride = int(self.world.shared["stride"][0])
        rows, columns = np.divmod(self.world.bodies["cell"], stride)
        border = (stride - self._shape[1]) // 2
        return columns - border, rows - border

    def advance(self, ticks: int) -> None:
        """Play some ticks on the batch engine, or fewer if the episode ends."""
        if not _play.overloads:
            _play(self.world, self.minds, 0)  # compile or load the engine before the clock starts
        started = time.thread_time()
        try:
            _play(self.world, self.minds, ticks)
        except Exception as error:
            raise self.strategy.failure(error, self.liar) from None
        self.cpu_seconds += time.thread_time() - started
        self.strategy.check_unchanged(self.minds, self.liar)

    def play(self) -> Outcome:
        """Play to the end, and return the outcome."""
        while not self.over:
            self.advance(_STEPS_PER_CALL // len(self.roles))
        return self.outcome()

    def outcome(self) -> Outcome:
        """The performance measures so far."""
        shared = self.world.shared[0]
        honest = self.world.bodies[self.roles["liar"] == HONEST]
        right = honest["commit"] == self.truth
        # On a floor that changes, time runs from the change, and an older answer counts as none.
        answered = (honest["commit"] != 0) & (honest["committed_at"] > shared["change"])
        minutes = np.sort(np.where(answered, honest["committed_at"], shared["limit"]) - shared["change"]) / 60
        opinions = np.where(
            honest["commit"], honest["commit"], self.world.acts["opinion"][self.roles["liar"] == HONEST]
        )
        traces = shared["trace"][: shared["traced"]].T.tolist()
        (wrong_silent, wrong_sent), (right_silent, right_sent) = shared["broadcast_counts"]
        cells = distinct_cells(self.world)
        return Outcome(
            scenario=self.scenario,
            episode=self.number,
            accuracy=float(right.mean()),
            minutes=float(minutes.mean()),
            minutes_p95=float(minutes[math.ceil(0.95 * len(minutes)) - 1]),
            all_right=float(right.all()),
            cells_per_minute=_share(60 * cells, min(self.tick, TRAIL_TICKS)),
            cells=cells,
            right_broadcast=_share(right_sent, right_sent + right_silent),
            wrong_broadcast=_share(wrong_sent, wrong_sent + wrong_silent),
            broadcast_accuracy=_share(right_sent + wrong_silent, shared["broadcast_counts"].sum()),
            quorum_distance=_share(shared["quorum_distance"], shared["weighted_ticks"]),
            weight_distance=_share(shared["weight_distance"], shared["weighted_ticks"]),
            agent_steps=self.tick * len(self.roles),
            cpu_seconds=self.cpu_seconds,
            share_error=self._share_error(honest[honest["share"] > 0]),
            malformed=int(shared["malformed"]),
            right_opinions=[*traces[0], int(np.sum(opinions == self.truth))],
            right_commitments=[*traces[1], int(right.sum())],
        )

    def _share_error(self, estimators: NDArray[Any]) -> float:
        if not len(estimators):
            return math.nan
        counts = colour_counts(self.floor)
        actual = counts[[index_of(colour) for colour in estimators["commit"].tolist()]] / counts.sum()
        return float(np.abs(estimators["share"] - actual).mean())


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
