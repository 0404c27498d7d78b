"""The rig file: the plot, the gantry, the agents and the boards (computers) of a survey."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from maps_core.errors import UserError, suggest
from maps_core.io import settings
from maps_core.io.json_values import short_digest
from maps_core.io.settings import setting
from maps_core.plot import Plot
from maps_core.sensors import AgentSettings
from maps_core.wiring import DEVICES, I2C_BUS, Board, Connection, ServoWiring, Wiring, check_wiring

MAX_AGENTS = 24
MAX_ORIGIN = 5  # m


@dataclass(frozen=True)
class GantrySettings:
    """The rig file's `gantry` block."""

    speed: float = setting(0.1, unit="m/s", low=0.001, high=1)
    acceleration: float = setting(0.25, unit="m/s²", low=0.001, high=10)
    settle: float = setting(0.2, unit="s", low=0, high=10)  # for the head to stop swaying
    board: str | None = setting(None)  # None means the first board
    device: str = setting(f"{DEVICES}/gantry")
    # The plot's corner, measured from the low end of each axis. A calibration overrides it.
    origin: tuple[float, float] = setting((0.02, 0.02), unit="m", low=0, high=MAX_ORIGIN)

    def travel_time(self, distance: float) -> float:
        """Seconds from rest to rest on a trapezoidal speed profile, with settling."""
        if distance == 0:
            return 0.0
        peak = min(self.speed, math.sqrt(distance * self.acceleration))
        return distance / peak + peak / self.acceleration + self.settle


@dataclass(frozen=True)
class Rig:
    """The content of a rig file, checked."""

    plot: Plot = setting()
    agents: tuple[AgentSettings, ...] = setting()
    gantry: GantrySettings = setting(GantrySettings())
    # The viewing angles. An agent with a fixed aim uses the first.
    angles_deg: tuple[float, ...] = setting((0.0,), unit="degrees", low=-45, high=45)
    patience: float = setting(10.0, unit="s", low=0.2, high=600)  # how long a silent node is waited for
    # The lead of one class over the other (λ), per agent, at which the agents stop looking and decide.
    margin: float = setting(0.8, low=0, high=100)
    # The diameter of the smallest mine that must be found. With None, the model's envelope decides it.
    smallest_mine: float | None = setting(None, unit="m", low=0.01, high=1)
    soil: str | None = setting(None)  # the name of the plot's soil, as the training runs spelt it
    # The soil's relative permittivity, which turns a radar echo's delay into a depth. With None it is 9, or
    # whatever focuses best under antennas on the ground.
    permittivity: float | None = setting(None, low=1, high=81)
    boards: tuple[Board, ...] = setting(())  # the first runs the survey; with none, this machine does it all
    format: int = setting(1, low=1, high=1)

    def __post_init__(self) -> None:
        if not 1 <= len(self.agents) <= MAX_AGENTS:
            raise UserError(f"agents: list from 1 to {MAX_AGENTS}")
        for name in self.names:
            if self.names.count(name) > 1:
                raise UserError(f"agents: two are named '{name}'; rename one")
        if not self.required:
            raise UserError("agents: all are optional; at least one must be required")
        if not self.angles_deg or len(set(self.angles_deg)) < len(self.angles_deg):
            raise UserError("angles_deg: list at least one angle, and each only once")
        object.__setattr__(self, "soil", soil_name(self.soil or "") or None)
        agent_boards = {f"agents.{agent.name}": agent.board for agent in self.agents}
        for key, board in {"gantry": self.gantry.board, **agent_boards}.items():
            try:
                self.board_name(board)
            except UserError as error:
                raise UserError(f"{key}: {error}") from None
        check_wiring(self.boards, self._connections())

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The agents' names, in the order of the file."""
        return tuple(agent.name for agent in self.agents)

    @cached_property
    def required(self) -> frozenset[str]:
        """The agents without which no cell can be `no_detection`."""
        return frozenset(agent.name for agent in self.agents if not agent.optional)

    @cached_property
    def angles(self) -> tuple[float, ...]:
        """The viewing angles, in radians."""
        return tuple(math.radians(angle) for angle in self.angles_deg)

    @cached_property
    def digest(self) -> str:
        """A hash of the settings, by which boards check that they run the same rig."""
        content = settings.plain(self)
        for agent, entry in zip(self.agents, content["agents"], strict=True):
            entry["driver"] = agent.driver and agent.driver.name  # its folder differs between boards
        return short_digest(content)

    def agent(self, name: str) -> AgentSettings:
        return self.agents[self.names.index(name)]

    def look_time(self, distance: float) -> float:
        """Modelled seconds to travel, aim and expose. The agents work at once, so the slowest counts."""
        return self.gantry.travel_time(distance) + max(a.settle + a.exposure for a in self.agents)

    def board_name(self, board: str | None) -> str:
        """The name of the board that a `board` setting or option refers to, or "" if the rig lists none."""
        names = [listed.name for listed in self.boards]
        if not board:
            return names[0] if names else ""
        if board.lower() not in names:
            cure = suggest(board.lower(), names) if names else "list it under 'boards' in the rig file"
            raise UserError(f"board '{board}' is unknown; {cure}")
        return board.lower()

    def agents_on(self, board: str | None) -> tuple[AgentSettings, ...]:
        return tuple(a for a in self.agents if self.board_name(a.board) == self.board_name(board))

    def gantry_on(self, board: str | None) -> bool:
        return self.board_name(self.gantry.board) == self.board_name(board)

    def wiring(self, agent: AgentSettings) -> Wiring:
        """Where an agent's sensor and servo are connected, with the defaults filled in.

        By default, a board's servo channels and I2C addresses count up in the order of the file. If the rig
        has one angle, only an agent that names a servo has one. A sensor that cannot swing never has one.
        """
        on_board = self.agents_on(agent.board)
        earlier = on_board[: [a.name for a in on_board].index(agent.name)]
        swings = len(self.angles) > 1 and agent.kind.swings
        servo = agent.servo or (ServoWiring(len(earlier)) if swings else None)
        device, address = f"{DEVICES}/{agent.name}", None
        if agent.kind.i2c_address and not agent.driver:
            device = I2C_BUS
            address = agent.address or agent.kind.i2c_address + sum(a.sensor == agent.sensor for a in earlier)
        return Wiring(self.board_name(agent.board), agent.device or device, address, servo)

    def _connections(self) -> Iterator[Connection]:
        yield Connection("the gantry", self.board_name(self.gantry.board), self.gantry.device)
        for agent in self.agents:
            wiring = self.wiring(agent)
            if not agent.driver:
                slot = f"address {wiring.address:#x}" if wiring.address else ""
                yield Connection(f"'{agent.name}'", wiring.board, wiring.device, slot)
            if servo := wiring.servo:
                slot = f"channel {servo.channel}"
                yield Connection(f"the servo of '{agent.name}'", wiring.board, servo.device, slot, servo=True)


def soil_name(text: str) -> str:
    """A soil's name in lower case and with single spaces, so that names can be compared."""
    return " ".join(text.lower().split())


def load_rig(path: Path) -> Rig:
    return settings.load(Rig, path)
