"""The grid node: it holds the world, shows each agent its observation, and waits for every action."""

import copy
import json
import math
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from maps_core.errors import Fault
from maps_core.io.files import atomic_write
from maps_interfaces.msg import SwarmAction, SwarmObservation
from maps_nodes import qos
from maps_nodes.parameters import Parser, declare
from maps_nodes.running import Loop
from maps_nodes.swarm import conversions
from maps_nodes.swarm.views import ArenaPublisher
from maps_swarm.episode import Episode, Experiment, Outcome
from maps_swarm.measures import summarise
from maps_swarm.records import HONEST, WAIT
from maps_swarm.trial import Trial, parse
from maps_swarm.world import observe, resolve

STARTUP = 90.0  # s for the agents to start, and perhaps to compile
_RESEND = 0.25  # s


class Grid:
    """Steps a world in lock-step with the agents' nodes. `lost` lists the agents that stopped answering."""

    def __init__(self, loop: Loop, agents: int, patience: float, pace: float) -> None:
        self._loop, self._patience, self._pace = loop, patience, pace
        self.node = node = loop.node("swarm_grid")
        self._views = ArenaPublisher(node)
        self._observations = {
            agent: node.create_publisher(
                SwarmObservation, conversions.observations_of(agent), qos.PERIODIC_OUT
            )
            for agent in range(agents)
        }
        profile = copy.copy(qos.PERIODIC_IN)
        profile.depth = max(profile.depth, 2 * agents)
        node.create_subscription(SwarmAction, conversions.ACTIONS, self._take, profile)
        self._asked = (0, 0)  # episode and tick
        self._awaited: set[int] = set()
        self._answers: list[SwarmAction] = []
        self.lost: list[int] = []
        self.ticks, self.seconds = 0, 0.0  # not counting the first, which waits for the agents to start

    def say(self, words: str) -> None:
        print(words, file=sys.stderr)
        self.node.get_logger().info(words)

    def _take(self, action: SwarmAction) -> None:
        if (action.episode, action.tick) == self._asked and action.agent in self._awaited:
            self._awaited.remove(action.agent)
            self._answers.append(action)

    def play(self, episode: Episode, serial: int) -> Outcome:
        self._views.show_floor(episode)
        while not episode.over:
            began, cpu, first = time.monotonic(), time.process_time(), (serial, episode.tick) == (0, 0)
            observe(episode.world)
            self._ask(episode, serial, STARTUP if first else self._patience)
            resolve(episode.world)
            if episode.tick == episode.world.shared["change"][0]:
                self._views.show_floor(episode)
            self._views.show_agents(episode)
            if not first:
                episode.cpu_seconds += time.process_time() - cpu
                self._loop.pause(began + 1 / self._pace - time.monotonic())
                self.ticks, self.seconds = self.ticks + 1, self.seconds + time.monotonic() - began
        return episode.outcome()

    def _ask(self, episode: Episode, serial: int, patience: float) -> None:
        """Fill the world's actions. An agent that does not answer is lost: it stands still from then on."""
        world = episode.world
        self._asked, self._awaited, self._answers = (serial, episode.tick), set(self._observations), []
        # Asking again costs less than having DDS acknowledge every message. The timeout is counted in
        # tries, so that no agent times out while the grid itself is suspended.
        for _ in range(math.ceil(patience / _RESEND)):
            for agent in sorted(self._awaited):
                message = conversions.observation(serial, episode, agent)
                self._observations[agent].publish(message)
            if self._loop.wait(lambda: not self._awaited, _RESEND):
                break
        else:
            self.say(f"Lost {len(self._awaited)} agents, silent for {patience:g} s")
            for agent in sorted(self._awaited):
                self.node.destroy_publisher(self._observations.pop(agent))
            self.lost = sorted([*self.lost, *self._awaited])
        for answer in self._answers:
            conversions.read_action(answer, world.acts)
        if self.lost:
            world.bodies["lost"][self.lost] = True
            world.acts["move"][self.lost], world.acts["broadcast"][self.lost] = WAIT, False
            if world.bodies["lost"][episode.roles["liar"] == HONEST].all():
                raise Fault("no honest agent is left; their processes have ended or hung")


def main(loop: Loop, arguments: Sequence[str]) -> None:
    parser = Parser("swarm_grid")
    parser.add_argument("--trial", type=json.loads, required=True)
    parser.add_argument("--episodes", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=10)
    parser.add_argument("--pace", type=float, default=float("inf"))
    parser.add_argument("--out", type=Path)
    given = parser.parse_args(arguments)
    experiment = Experiment(parse(Trial, given.trial))
    grid = Grid(loop, experiment.trial.agents, given.patience, given.pace)
    declare(grid.node, vars(given))

    outcomes: list[Outcome] = []
    for scenario in experiment.scenarios:
        for number in range(given.episodes):
            outcomes.append(grid.play(experiment.episode(scenario, given.seed, number), len(outcomes)))
            grid.say(
                f"Episode {len(outcomes)} of {len(experiment.scenarios) * given.episodes}, {scenario}: "
                f"{outcomes[-1].accuracy:.0%} right in {outcomes[-1].minutes:.2f} minutes"
            )
    if given.out:
        rate = grid.ticks / grid.seconds if grid.ticks else None
        played = [vars(outcome) for outcome in outcomes]
        atomic_write(given.out, json.dumps({"outcomes": played, "lost": grid.lost, "ticks_per_second": rate}))
    else:
        print(summarise(outcomes).text(), flush=True)
