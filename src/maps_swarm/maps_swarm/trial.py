"""The settings of one swarm experiment."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from maps_core.errors import UserError, suggest
from maps_core.io import settings
from maps_core.io.settings import setting
from maps_swarm.floors import LAYOUTS, MAX_SIDE, MIN_SIDE, SUITES
from maps_swarm.records import DATA_SIZE, FROM_FILE, MAX_COLOURS, USUAL_BITS

T = TypeVar("T")

# In the order of their codes, from 1.
LIAR_KINDS = ("contrarian", "mimic", "forger", "jammer", "blocker", "sybil", "ambush")
FILE_SUFFIX = ".py"  # tells the path of a user's strategy or liar from the name of a built-in one
MAX_EPISODES = 100_000  # of each scenario
MAX_TOTAL_EPISODES = 5_000_000  # of a run or a sweep


class Roughness(NamedTuple):
    """How a world differs from the exact one."""

    slip: float  # the share of forward steps that fail unnoticed
    veer: float  # the share of moves that add an unnoticed quarter turn
    boxes: float  # the share of the floor that boxes cover
    late: float  # the latest start, in minutes


WORLDS = {"exact": Roughness(0.0, 0.0, 0.0, 0.0), "rough": Roughness(0.02, 0.002, 0.022, 2.0)}


@dataclass(frozen=True)
class Trial:
    """A strategy, the floors that it is tried on, the swarm, its liars and its radio.

    docs/reference/swarm.md describes each setting.
    """

    strategy: str = setting("cross-check")  # a name, or the path of a .py file
    options: Mapping[str, str] = field(default_factory=dict)  # the strategy's own settings

    suite: str = setting("wide", choices=SUITES)
    layouts: tuple[str, ...] = setting((), choices=LAYOUTS)  # if given, these replace the suite's
    # Shares of the majority colour.
    ratios: tuple[float, ...] = setting((0.55, 0.65, 0.75), low=1 / MAX_COLOURS, high=1)
    width: int = setting(150, unit="cells", low=MIN_SIDE, high=MAX_SIDE)
    height: int = setting(150, unit="cells", low=MIN_SIDE, high=MAX_SIDE)
    floor: Path | None = None  # a picture, in place of the five settings above

    agents: int = setting(100, low=1, high=30_000)
    start: str = setting("random", choices=("column", "random"))
    limit: float = setting(500.0, unit="minutes", low=0.1, high=100_000)  # the time limit, T_max

    liars: float = setting(0.0, low=0, high=1)  # their share of the swarm
    liar_kind: str = setting("contrarian")  # one of LIAR_KINDS, or the path of a .py file
    liar_placement: str = setting("mixed", choices=("mixed", "grouped"))
    liar_walk: str = setting("paper", choices=("paper", "honest"))

    messages: bool = True
    range: int = setting(1, unit="cells", low=1, high=50)
    sensing_noise: float = setting(0.0, low=0, high=1)
    message_noise: float = setting(0.0, low=0, high=1)
    message_loss: float = setting(0.0, low=0, high=1)
    message_bits: int = setting(USUAL_BITS, unit="bits", low=1, high=USUAL_BITS + 8 * DATA_SIZE)

    liar_options: Mapping[str, str] = field(default_factory=dict)  # the liar's own settings

    world: str = setting("exact", choices=WORLDS)  # the defaults of the next four
    slip: float | None = setting(None, low=0, high=0.9)
    veer: float | None = setting(None, low=0, high=1)
    boxes: float | None = setting(None, low=0, high=0.25)
    late: float | None = setting(None, unit="minutes", low=0, high=100_000)
    obstacles: Path | None = None  # a picture whose dark pixels are obstacles

    colours: int = setting(2, low=2, high=MAX_COLOURS)
    change: float = setting(0.0, unit="minutes", low=0, high=100_000)  # when the majority changes; 0 is never
    sensing_spread: float = setting(0.0, low=0, high=1)  # the most that an agent adds to `sensing_noise`
    sensing_fade: float = setting(0.0, low=0, high=100)  # what each hour adds to it

    def __post_init__(self) -> None:
        if not self.liar_kind.endswith(FILE_SUFFIX):
            object.__setattr__(self, "liar_kind", self.liar_kind.lower())
            if self.liar_kind not in LIAR_KINDS:
                cure = suggest(self.liar_kind, LIAR_KINDS)
                raise UserError(f"liar_kind: '{self.liar_kind}' is neither built in nor a .py file; {cure}")
        if self.change_tick >= self.ticks:
            raise UserError(f"change: {self.change:g} minutes is not before the time limit; lower it")
        if not self.ratios:
            raise UserError("ratios: the list is empty; give at least one")
        if (ratio := min(self.ratios)) <= (tie := 1 / self.colours):
            problem = "a tied floor, which has no right answer" if ratio == tie else "not a majority"
            raise UserError(f"ratios: {ratio:g} is {problem}; give more than {tie:.3g}")
        if self.liar_count >= self.agents:
            raise UserError(f"liars: {self.liars:g} of {self.agents} agents leaves none honest; lower it")

    @property
    def ticks(self) -> int:
        """The time limit in ticks, which are one second each."""
        return round(60 * self.limit)

    @property
    def change_tick(self) -> int:
        """The tick on which the floor changes, or 0 if it never does."""
        return math.ceil(60 * self.change)

    @property
    def roughness(self) -> Roughness:
        """That of `world`, with any part that was given by itself."""
        given = {name: value for name in Roughness._fields if (value := getattr(self, name)) is not None}
        return WORLDS[self.world]._replace(**given)

    @property
    def latest_start(self) -> int:
        """The most ticks by which an agent starts late."""
        return round(60 * self.roughness.late)

    @property
    def liar_code(self) -> int:
        """The kind of liar, as records hold it."""
        return FROM_FILE if self.liar_kind.endswith(FILE_SUFFIX) else 1 + LIAR_KINDS.index(self.liar_kind)

    @property
    def layout_names(self) -> tuple[str, ...]:
        """The layouts that were named, or else those of the suite."""
        return self.layouts or SUITES[self.suite]

    @property
    def scenario_count(self) -> int:
        """A picture is one scenario. Otherwise there is one for each layout, ratio and majority colour."""
        return 1 if self.floor else self.colours * len(set(self.layout_names)) * len(set(self.ratios))

    @property
    def liar_count(self) -> int:
        return int(self.liars * self.agents + 0.5)


def parse(kind: type[T], given: Mapping[str, object]) -> T:
    """Build the settings dataclass `kind` from command-line values, with the checks that a file gets."""
    try:
        return settings.loads(kind, json.dumps(given, ensure_ascii=False), Path("-"))
    except UserError as error:
        raise UserError(str(error).removeprefix("-:1: ")) from None
