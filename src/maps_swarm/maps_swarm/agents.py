"""Turns observations into actions: honest agents run the strategy, and liars run their kind of attack."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maps_swarm.compiling import call, compiled, helper
from maps_swarm.kit import bits, sign, walk
from maps_swarm.records import FORGER, HONEST, MIMIC, SYBIL, Record


class Controllers(NamedTuple):
    """The state and code of agents that run one strategy: a whole swarm, or the one agent of a ROS node."""

    roles: NDArray[Any]  # a ROLE record for each agent
    states: NDArray[np.uint8]  # a row of bytes for each agent, laid out as the strategy declares
    settings: NDArray[np.uint8]
    step: int  # the address of the strategy's compiled `step`
    lie: int  # the address of its `lie`, or 0 if it has none
    # The same for the liars' own program. The addresses are 0 if they have none.
    liar_states: NDArray[np.uint8]
    liar_settings: NDArray[np.uint8]
    liar_step: int
    stronger: int  # the address of the strategy's stronger form of that liar


@helper
def _mislead(role: Record, seen: Record, act: Record) -> None:
    """A liar's default action: chase or walk, and broadcast the wrong colour."""
    if seen.chase:
        act.move = seen.chase - 1
    elif not role.follows:
        act.move = walk(role, seen)
    act.broadcast, act.value, act.tag = True, sign(seen.wrong), 0


@compiled
def decide(controllers: Controllers, seen: NDArray[Any], acts: NDArray[Any]) -> None:
    """Turn each agent's observation into its action."""
    settings = controllers.settings.ctypes.data
    for index in range(len(acts)):
        role, observation, act = controllers.roles[index], seen[index], acts[index]
        if observation.tick < 0:
            continue
        me = controllers.states.ctypes.data + np.uintp(index * controllers.states.shape[1])
        if role.liar == MIMIC and observation.colour in (observation.right, observation.wrong):
            observation.colour = observation.right + observation.wrong - observation.colour
        if role.liar == HONEST or role.follows:
            call(controllers.step, me, observation, act, settings)
        if role.wrong:
            _mislead(role, observation, act)
            if controllers.lie:
                call(controllers.lie, me, observation, act, settings)
        if role.liar < SYBIL or observation.tick == 0:
            act.sender = np.uint32(bits(role)) if role.liar == FORGER else role.id
        if role.liar >= SYBIL and controllers.liar_step:
            own = controllers.liar_states.ctypes.data + np.uintp(index * controllers.liar_states.shape[1])
            call(controllers.liar_step, own, observation, act, controllers.liar_settings.ctypes.data)
            if controllers.stronger:
                call(controllers.stronger, me, observation, act, settings)
