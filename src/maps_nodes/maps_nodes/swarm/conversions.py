"""The swarm's topics, and its records as messages. Fields have the same names and types on both sides."""

import json
from typing import Any

from numpy.typing import NDArray

from maps_interfaces.msg import SwarmAction, SwarmLiarView, SwarmMessage, SwarmObservation, SwarmRole
from maps_swarm.episode import Episode
from maps_swarm.records import ACT, HONEST, LIAR_VIEW, ROLE, USUAL_BITS
from maps_swarm.strategy import Arena

ACTIONS = "swarm/action"

_ACT, _ROLE = (ACT.names or ())[:-1], ROLE.names or ()  # an action's last field is its data
_SENSED = ("colour", "did", "ahead", "open_side", "chase")
_LIAR_VIEW = [name for name, _ in LIAR_VIEW]


def observations_of(agent: int) -> str:
    return f"swarm/agent_{agent}/observation"


def _data_bytes(arena: Arena) -> int:
    return max(arena.message_bits - USUAL_BITS + 7, 0) // 8


def observation(serial: int, episode: Episode, agent: int) -> SwarmObservation:
    """What an agent observes now, in the episode with this serial number. Only a liar is told about liars."""
    seen, role, tick = episode.world.seen[agent], episode.roles[agent], episode.tick
    own_tick, *fields, heard, senders, values, tags, data = seen.item()
    sensed, view = fields[: len(_SENSED)], fields[len(_SENSED) :]
    message = SwarmObservation(
        episode=serial, tick=tick, late=tick - own_tick, **dict(zip(_SENSED, sensed, strict=True))
    )
    if heard:
        size = _data_bytes(episode.strategy.arena)
        message.heard = [
            SwarmMessage(
                sender=int(senders[k]), value=float(values[k]), tag=int(tags[k]), data=data[k, :size].tolist()
            )
            for k in range(heard)
        ]
    if not tick:
        message.role = [SwarmRole(**dict(zip(_ROLE, role.item(), strict=True)))]
    if role["liar"] != HONEST:
        message.liar_view = [SwarmLiarView(**dict(zip(_LIAR_VIEW, view, strict=True)))]
        if episode.liar and not tick:
            message.role[0].program, message.role[0].options = (
                episode.liar.name,
                json.dumps(episode.liar.options),
            )
    return message


def read_observation(message: SwarmObservation, seen: Any) -> None:
    for name in _SENSED:
        seen[name] = getattr(message, name)
    for view in message.liar_view:
        for name in _LIAR_VIEW:
            seen[name] = getattr(view, name)
    seen["tick"], seen["heard"] = message.tick - message.late, len(message.heard)
    for k, heard in enumerate(message.heard):
        seen["senders"][k], seen["values"][k], seen["tags"][k] = heard.sender, heard.value, heard.tag
        seen["data"][k, : len(heard.data)] = heard.data


def read_role(message: SwarmObservation, roles: NDArray[Any]) -> None:
    roles[0] = tuple(getattr(message.role[0], name) for name in _ROLE)


def action(agent: int, answered: SwarmObservation, act: Any, arena: Arena) -> SwarmAction:
    *values, data = act.item()
    message = SwarmAction(
        agent=agent, episode=answered.episode, tick=answered.tick, **dict(zip(_ACT, values, strict=True))
    )
    if size := _data_bytes(arena):
        message.data = data[:size].tolist()
    return message


def read_action(message: SwarmAction, acts: NDArray[Any]) -> None:
    acts[message.agent] = (*(getattr(message, name) for name in _ACT), 0)
    if message.data:
        acts["data"][message.agent, : len(message.data)] = message.data
